"""After an outage the link returns to the address that lasts, unless that would strand a guest."""

import asyncio

import pytest

from tests.link.test_commands import LINK, finish
from velha_client import Refused
from velha_net.tunnel import opener
from velha_net.tunnel.link import Link

pytestmark = pytest.mark.timeout(60)


@pytest.fixture(autouse=True)
def prompt(monkeypatch):
    monkeypatch.setattr(opener, "SAME_SERVICE_SECONDS", 0)
    monkeypatch.setattr(opener, "TRIAL_SECONDS", 0.05)


@pytest.fixture
async def fallback(start_service):
    return await start_service("localhost.run")


async def next_link(server, old):
    return await anext(
        new async for new in server.public.link.changes(old) if new not in (None, old)
    )


@pytest.fixture
async def on_fallback(start_linked, service, fallback):
    """Its `link` is down, and `second_link` stands in."""
    server = await start_linked(service, fallback)
    await service.stop()
    server.second_link = await next_link(server, server.link)
    return server


async def test_the_link_that_was_sent_comes_back_with_its_service(on_fallback, service):
    await service.start()
    assert await next_link(on_fallback, on_fallback.second_link) == on_fallback.link


async def test_a_refused_request_does_not_keep_the_stand_in(on_fallback, service, session):
    with pytest.raises(Refused):
        await (await session(on_fallback.second_link)).watch("222222")
    await service.start()
    assert await next_link(on_fallback, on_fallback.second_link) == on_fallback.link


async def test_it_also_comes_back_to_a_server_that_started_during_the_outage(
    on_fallback, start_linked, service, fallback
):
    await on_fallback.stop()
    server = await start_linked(service, fallback)
    await service.start()
    assert await next_link(server, server.link) == on_fallback.link


async def test_a_guest_who_returns_ahead_of_the_probe_plays_on(
    start_linked, service, fallback, session, monkeypatch
):
    server = await start_linked(service, fallback, is_hosted=True)
    ana, rui = await session(server.url), await session(server.link)
    await rui.join((await ana.create(clock=600)).room)
    await service.stop()
    second_link = await next_link(server, server.link)
    await ana.wait_for(lambda state: state.paused and not state.players[1].online)
    reach = Link.reach

    async def reach_after_the_guest(link, address):
        if address == server.link:
            await ana.wait_for(lambda state: state.players[1].online)
        return await reach(link, address)

    monkeypatch.setattr(Link, "reach", reach_after_the_guest)
    await service.start()
    assert await next_link(server, second_link) == server.link
    await ana.wait_for(lambda state: not state.paused)
    await ana.move(0, 0)
    await rui.wait_for(lambda state: state.ply == 1)
    await rui.move(1, 1)
    assert not (await ana.wait_for(lambda state: state.ply == 2)).paused


async def test_a_service_that_is_half_back_does_not_close_the_stand_in(
    on_fallback, service, fallback
):
    tries = asyncio.Queue()
    service.rewrite = lambda head: tries.put_nowait(head) or b"Broken\r\n\r\n"
    await service.start()
    for _ in range(3):
        await tries.get()
    assert (on_fallback.public.link.is_up, len(fallback.requests)) == (True, 1)


@pytest.mark.parametrize("end", ["a restart", "a change of address"])
async def test_a_guests_address_is_left_only_once_it_has_ended(
    on_fallback, service, fallback, session, start_linked, start_service, tmp_path, end
):
    server = on_fallback
    ana, rui = await session(server.url), await session(server.second_link)
    await rui.join((await ana.create(clock=600)).room)
    # A server with no guest shows when this one would have gone back.
    await service.start()
    control = await start_linked(service, await start_service(), data=tmp_path / "control")
    await service.stop()
    control_link = await next_link(control, control.link)
    await service.start()
    await next_link(control, control_link)
    assert (server.public.link.is_up, server.public.address) == (True, server.second_link)
    await ana.move(0, 0)
    assert not (await rui.wait_for(lambda state: state.ply == 1)).paused

    if end == "a restart":
        await server.stop()
        assert (await start_linked(service, fallback)).link == server.link
    else:
        await fallback.change_addresses()
        assert await next_link(server, server.second_link) == server.link


async def test_a_room_that_began_on_the_fallback_needs_one_new_link_and_no_more(
    spawn, service, fallback, tmp_path
):
    def guest(link):
        return spawn("velha", "join", link, env={"VELHA_HOME": str(tmp_path / "guest")})

    await service.stop()
    where = ("--host", "127.0.0.1", "--port", 0, "--tunnel", f"{service},{fallback}")
    ana = await spawn("velha", "host", *where)
    rui = await guest((await ana.expect(LINK))[0])
    ana.type("00\n")
    await rui.expect("Your turn")
    await asyncio.gather(ana.kill(), rui.kill())

    await service.start()
    ana = await spawn("velha", "resume")
    rui = await guest((await ana.expect(rf"{LINK}#\w+"))[0])
    await rui.expect("Your turn")
    await ana.kill()
    ana = await spawn("velha", "resume")
    await finish(ana, rui)
    assert "has changed" not in ana.err
