"""The plans that enter a room that someone else has opened, or will."""

from velha_client.channel import Refused
from velha_client.play import lookup, plans, resuming
from velha_client.play.resources import Arrival, Resources
from velha_client.session import new_token
from velha_client.storage import seats
from velha_client.storage.seats import SavedSeat
from velha_client.terminal_session import TerminalSession
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_net.discovery.proof import holds_seat
from velha_protocol.addresses import Address, identity_of, parse_server
from velha_protocol.invites import Invite
from velha_protocol.replies import Code, Reason


async def join(resources: Resources, plan: plans.Join) -> Arrival:
    invite = await lookup.locate(plan.invite)
    if invite.is_tournament:
        return await _enter(resources, await resources.connect(invite.server), invite, plan)
    seat, again = _saved_seat(invite), plans.Resume(invite.code, invite.server)
    if seat and (seat.is_kept or plan.return_token) and await _leads_to(invite, seat):
        return await resuming.resume(resources, again)
    session, token = await resources.connect(invite.server), plan.return_token or new_token()
    # Saved first: a seat whose answer never arrives is taken all the same.
    resources.keeper.save(resources.seat(invite.server, invite.code, token))
    try:
        await session.join(invite.code, token=token)
    except Refused as refused:
        resources.keeper.forget()
        if refused.reason == Reason.TOURNAMENT:
            return await _enter(resources, session, invite, plan)
        # Only now, so that two terminals that share a folder can take a seat each.
        if refused.code == Code.ROOM_FULL and seat and await _leads_to(invite, seat):
            return await resuming.resume(resources, again)
        raise
    if seat and plan.return_token and not await lookup.finds_room(seat):
        with seats.held(seat.room, seat.tokens) as (file, _):
            file.forget()  # It is the same seat, at an address that is gone.
    return Arrival(invite.server, [session])


async def watch(resources: Resources, plan: plans.Watch) -> Arrival:
    invite = await lookup.locate(plan.invite)
    session = await resources.connect(invite.server)
    try:
        await session.watch(invite.code)
    except Refused as refused:
        if refused.reason != Reason.TOURNAMENT:
            raise
        await session.follow(invite.code)
    return Arrival(invite.server, [session])


async def quick(resources: Resources, plan: plans.Quick) -> Arrival:
    session = await resources.connect(plan.server)
    if plan.avoid:
        resources.on_wait(tr("Looking for someone new..."))
    await session.quick(variant=plan.variant, avoid=plan.avoid)
    return Arrival(plan.server, [session])


async def _enter(
    resources: Resources, session: TerminalSession, invite: Invite, plan: plans.Join
) -> Arrival:
    """Whoever is too late to play in a tournament is shown its results."""
    name = resources.profile.name
    # By name too, since several people may share a folder.
    own = (s for s in seats.free_seats() if s.room == invite.code and s.entered_as)
    seat = next((seat for seat in own if name in (None, seat.entered_as)), None)
    arrival = Arrival(invite.server, [session])
    if plan.return_token:
        await session.return_to(invite.code, plan.return_token)
        return arrival
    if seat and await _leads_to(invite, seat) and await _has_returned(resources, session, seat):
        return arrival
    if (await session.follow(invite.code)).status in ("waiting", "playing"):
        if not name:
            raise Failure("A tournament needs your name. Give it with --name.")
        await session.enter(invite.code)
    return arrival


async def _has_returned(resources: Resources, session: TerminalSession, seat: SavedSeat) -> bool:
    """A token is of no use once the same player has entered from another terminal."""
    resources.keeper.take(seat.room, seat.tokens)
    try:
        await session.return_to(seat.room, seat.tokens[0])
    except Refused as refused:
        if refused.code != Code.BAD_TOKEN or refused.reason:
            raise
        return False
    return True


def _saved_seat(invite: Invite) -> SavedSeat | None:
    seat = next((seat for seat in seats.free_seats() if seat.room == invite.code), None)
    return None if seat is None or seat.hosting or seat.is_tournament else seat


async def _leads_to(invite: Invite, seat: SavedSeat) -> bool:
    """Anyone can send an invite with a known code, so another address must prove itself."""
    server = invite.server
    return identity_of(server) == identity_of(parse_server(seat.server)) or (
        isinstance(server, Address) and await holds_seat(server, seat.room, seat.tokens[0])
    )
