"""The plan that returns to a saved seat, and starts its server again if that was our own."""

import asyncio
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from velha_client.bots import saved
from velha_client.channel import Refused, backoff, can_be_found_again, room_missing
from velha_client.play import local_bot, plans
from velha_client.play.resources import Arrival, Resources
from velha_client.session import Session
from velha_client.storage import history
from velha_client.storage.seats import Hosting, SavedSeat
from velha_client.terminal_session import TerminalSession
from velha_client.text import wording
from velha_client.text.failures import explain
from velha_common.errors import ConnectError, Failure
from velha_net.discovery.search import find
from velha_protocol.addresses import ServerAddress, parse_server
from velha_protocol.replies import Code, Reason


async def resume(resources: Resources, plan: plans.Resume) -> Arrival:
    seat = resources.keeper.take(plan.room)
    resources.ca_file = resources.ca_file or seat.ca_file
    server = plan.server or parse_server(seat.server)
    saved_bot = saved.read(resources.keeper.server_folder())
    bot = await local_bot.load(resources, saved_bot.file) if saved_bot else None
    if seat.hosting:
        server = await _host_again(resources, seat.hosting, seat, plan)
    is_again = (plan.is_again or seat.is_kept) and not seat.is_tournament
    may_wait = is_again and not seat.hosting
    try:
        arrival = await (_once_open if may_wait else _wherever_it_is)(resources, server, seat)
    except Failure as failure:
        raise _not_resumed(resources, seat, failure) from None
    if is_again and arrival.sessions[0].state.status == "over":
        await _play_on(resources, arrival.sessions[0], seat)
    if saved_bot and bot:
        session = await resources.connect_as(server, None)
        await session.resume(seat.room, saved_bot.token)
        await local_bot.let_play(resources, bot, session, against=arrival.sessions[0])
    link = seat.link or (seat.hosting.public_url if seat.hosting else None)
    results = Path(seat.results) if seat.results else None
    return arrival._replace(is_again=is_again, earlier_link=link, results=results)


async def _play_on(resources: Resources, session: Session, seat: SavedSeat) -> None:
    """Ask for the next game. It may start at once, so not while the last one's result is news."""
    state, own = session.state, session.seat or 0
    has_seen_end = seat.is_over and history.has_ending(state)
    if has_seen_end and not state.players[own].rematch:
        with suppress(Refused):  # The opponent has left.
            await session.rematch()
    for player in session.state.players:
        if player.left:
            resources.notices.tell(wording.room_given_up(player.name))


async def _host_again(
    resources: Resources, saved: Hosting, seat: SavedSeat, plan: plans.Resume
) -> ServerAddress:
    wanted = saved if plan.port is None else replace(saved, port=plan.port)
    if (plan.public_url or plan.tunnels is not None) and not saved.is_local:
        wanted = replace(
            wanted,
            public_url=str(plan.public_url) if plan.public_url else None,
            tunnels=None if plan.tunnels is None else tuple(map(str, plan.tunnels)),
        )
    # A guest who came through a relay or a tunnel of ours does not care which port the host has.
    is_far = wanted.relays is not None or wanted.tunnels is not None
    or_any_port = saved.is_local or (is_far and plan.port is None)
    hosted = await resources.host(wanted, or_any_port=or_any_port, saved=seat)
    with resources.notices.warning_on_failure():
        await hosted.wait_for_ways_in()
    return hosted.address


async def _once_open(resources: Resources, server: ServerAddress, seat: SavedSeat) -> Arrival:
    """A friend's server runs only while they do, so a guest who comes first has to wait."""
    attempt, told = 0, None
    while True:
        try:
            return await _wherever_it_is(resources, server, seat)
        except (ConnectError, Refused) as failure:
            if isinstance(failure, Refused) and failure.reason != Reason.OTHER_GAME:
                raise
            if isinstance(failure, ConnectError) and failure.step == "version":
                raise
            news = wording.waiting_for_room(
                seat.opponent or "?", seat.server, seat.room, isinstance(failure, Refused)
            )
            if news != told:
                resources.on_wait(told := news)
        await asyncio.sleep(backoff(attempt := attempt + 1))


async def _wherever_it_is(resources: Resources, server: ServerAddress, seat: SavedSeat) -> Arrival:
    try:
        return await _resume_at(resources, server, seat)
    except Failure:
        may_search = not seat.hosting and can_be_found_again(server)
        found = await find(seat.room, seat.tokens[0]) if may_search else None
        if not found or found.server == server:
            raise
        if not found.is_trusted:
            async with Session(str(found.server)):  # If the server is too old, this says so.
                raise Failure("{cause}", cause=wording.unproved_server()) from None
        return await _resume_at(resources, found.server, seat)


async def _resume_at(resources: Resources, server: ServerAddress, seat: SavedSeat) -> Arrival:
    sessions = []
    async with AsyncExitStack() as attempt:  # One that fails must leave nothing open.
        for token in seat.tokens:
            session = TerminalSession(str(server), ca_file=resources.ca_file)
            sessions.append(await attempt.enter_async_context(session))
            await (session.return_to if seat.is_tournament else session.resume)(seat.room, token)
        resources.stack.push_async_exit(attempt.pop_all())
    return Arrival(server, sessions)


def _not_resumed(resources: Resources, seat: SavedSeat, failure: Failure) -> Failure:
    code = failure.code if isinstance(failure, Refused) else None
    if code == Code.BAD_TOKEN:
        resources.keeper.forget()
        if isinstance(failure, Refused) and failure.reason:
            return failure
        return Failure("Your seat in room {room} was given up.", room=seat.room)
    if code == Code.NO_SUCH_ROOM and seat.is_kept and not seat.hosting:
        resources.keeper.forget()
        return Failure("Room {room} is gone: a server keeps an idle room a week.", room=seat.room)
    # Even with no such room the seat is kept: every `velha host` is a server of its own,
    # so this one's may be back at the same address later.
    resources.keeper.put_last()
    if code == Code.NO_SUCH_ROOM and seat.hosting:
        folder = resources.keeper.server_folder()
        failure = Failure("The game is no longer in {folder}.", folder=folder)
    elif code == Code.NO_SUCH_ROOM:
        failure = room_missing()
    return Failure(
        "{cause} Your seat is kept; `velha resume --forget {room}` drops it, "
        "and `velha resume --list` shows the others.",
        cause=explain(failure),
        room=seat.room,
    )
