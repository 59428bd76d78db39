"""The plan that returns to a saved seat, and starts its server again if that was our own."""

from msgspec.structs import replace

from velha_client.bots import saved
from velha_client.channel import Refused, can_be_found_again, room_missing
from velha_client.play import local_bot, plans
from velha_client.play.resources import Arrival, Resources
from velha_client.session import Session
from velha_client.storage.seats import Hosting, SavedSeat
from velha_client.text import wording
from velha_client.text.failures import explain
from velha_protocol.addresses import ServerAddress, parse_server
from velha_protocol.errors import Failure
from velha_protocol.net.discovery.search import find
from velha_protocol.replies import Code


async def resume(resources: Resources, plan: plans.Resume) -> Arrival:
    seat = resources.keeper.take(plan.room)
    resources.ca_file = resources.ca_file or seat.ca_file
    server = plan.server or parse_server(seat.server)
    saved_bot = saved.read(resources.keeper.server_folder())
    bot = await local_bot.load(resources, saved_bot.file) if saved_bot else None
    if seat.hosting:
        server = await _host_again(resources, seat.hosting, plan.port)
    try:
        arrival = await _wherever_it_is(resources, server, seat)
    except Failure as failure:
        raise _not_resumed(resources, seat, failure) from None
    if saved_bot and bot:
        session = await resources.connect_as(server, None)
        await session.resume(seat.room, saved_bot.token)
        await local_bot.let_play(resources, bot, session, against=arrival.sessions[0])
    return arrival


async def _host_again(resources: Resources, hosting: Hosting, port: int | None) -> ServerAddress:
    # A guest who came through a relay does not care which port the host has.
    or_any_port = hosting.is_local or (hosting.relays is not None and port is None)
    wanted = hosting if port is None else replace(hosting, port=port)
    hosted = await resources.host(wanted, or_any_port=or_any_port)
    with resources.notices.warning_on_failure():
        await hosted.wait_for_ways_in()
    return hosted.address


async def _wherever_it_is(resources: Resources, server: ServerAddress, seat: SavedSeat) -> Arrival:
    try:
        return await _resume_at(resources, server, seat)
    except Failure:
        may_search = not seat.hosting and can_be_found_again(server)
        found = await find(seat.room, seat.tokens[0]) if may_search else None
        if not found or found.server == server:
            raise
        if not found.is_trusted:
            raise Failure("{cause}", cause=wording.unproved_server()) from None
        return await _resume_at(resources, found.server, seat)


async def _resume_at(resources: Resources, server: ServerAddress, seat: SavedSeat) -> Arrival:
    sessions = []
    for token in seat.tokens:
        sessions.append(session := await resources.connect_as(server, None))
        await session.resume(seat.room, token)
    return Arrival(server, sessions, await _is_queued(sessions[0]))


async def _is_queued(session: Session) -> bool:
    """Only the server knows whether a waiting room is a quick match."""
    if session.state.status != "waiting":
        return False
    try:
        return not (await session.peek(session.state.room, token=session.token)).joinable
    except Refused:  # An older server has no `peek`.
        return False


def _not_resumed(resources: Resources, seat: SavedSeat, failure: Failure) -> Failure:
    code = failure.code if isinstance(failure, Refused) else None
    if code == Code.BAD_TOKEN:
        resources.keeper.forget()
        if isinstance(failure, Refused) and failure.reason:
            return failure
        return Failure("Your seat in room {room} was given up.", room=seat.room)
    # Even with no such room the seat is kept: every `velha host` is a server of its own,
    # so this one's may be back at the same address later.
    resources.keeper.put_last()
    return Failure(
        "{cause} Your seat is kept; `velha resume --forget {room}` drops it, "
        "and `velha resume --list` shows the others.",
        cause=explain(room_missing() if code == Code.NO_SUCH_ROOM else failure),
        room=seat.room,
    )
