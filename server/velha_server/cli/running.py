"""Runs `velha serve` as a service: its ready line, its log and its signals."""

import gc
import logging

from velha_common.errors import Failure
from velha_net.aio import in_background, on_hangup, termination
from velha_net.serving.listener import Listener
from velha_server.app import Server, serve
from velha_server.settings import RELAY_KEY_NAME, Settings

log = logging.getLogger("velha.server")


async def serve_until_terminated(settings: Settings) -> None:
    terminated = termination()
    # A move leaves no cycles, but at the usual threshold its objects set off collections, and a
    # full one stops every game for as long as it takes to walk every connection.
    gc.set_threshold(50_000)
    async with serve(settings) as server:
        on_hangup(lambda: _reload_certificate(server.listener))
        print(server.listener.ready_line, flush=True)
        log.info("started as node %d", server.node.clock.membership.me)
        if server.announcer and server.announcer.has_address:
            log.info("on this network, a room's code is enough to join it")
        async with (
            in_background(_report_relay(server)),
            in_background(_report_twin(server)),
            in_background(_report_link(server)),
        ):
            await terminated.wait()
        log.info("stopping")


def _reload_certificate(listener: Listener) -> None:
    if not listener.address.is_secure:
        log.info("SIGHUP reloads the TLS certificate, and there is none; SIGTERM stops the server")
        return
    try:
        listener.load_certificate()
    except Failure as failure:
        log.error("%s The last certificate stays in use.", failure)
    else:
        log.info("reloaded the TLS certificate")


async def _report_relay(server: Server) -> None:
    if not (relay := server.relay):
        return
    changes = relay.brokers.changes(is_up=False)
    try:
        await relay.brokers.wait_connected()
    except Failure as failure:
        log.warning("%s Trying again.", failure)
    await anext(changes)
    print(f"reachable at {relay.address}", flush=True)
    if any(broker.password for broker in relay.address.brokers):
        log.warning("that address holds the broker's password, and so does each invite")
    async for is_up in changes:
        if is_up:
            log.info("the relay works again")
        else:
            log.warning("the relay has lost its broker; trying again")


async def _report_link(server: Server) -> None:
    opener, given_out = server.public.opener, None
    if opener:
        try:
            for passed_over in await opener.wait_open():
                log.warning("%s", passed_over)
        except Failure as failure:
            log.warning("%s Trying again.", failure)
    has_failed = False
    async for address in server.public.link.changes(None):
        if address is None:
            has_failed = True
            log.warning("the link has stopped working; games played by it are paused")
        elif opener and address != given_out:
            if (old := given_out or opener.earlier_address) not in (None, address):
                log.warning("the link has changed, and invites to %s no longer work", old)
            print(f"reachable at {address}", flush=True)
            log.info("%s gives the link, and can read the games", opener.service.host)
            given_out = address
        elif has_failed:
            log.info("the link works again")


async def _report_twin(server: Server) -> None:
    if server.relay:
        await server.relay.has_twin.wait()
        log.error(
            "another server with the same %s is on the broker, so this one has left the relay; "
            "stop the other, or remove that file here, and start again",
            RELAY_KEY_NAME,
        )
