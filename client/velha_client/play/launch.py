"""Carries out a plan, and hands the room to a controller."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

from msgspec.structs import replace

from velha_client.channel import SeatLost
from velha_client.play import invitation, joining, opening, plans, resuming
from velha_client.play.controller import Controller
from velha_client.play.delivery import ResultDelivery
from velha_client.play.departure import Departure
from velha_client.play.follower import Follower
from velha_client.play.inviting import HostInvitations, Invitations
from velha_client.play.plans import Plan, Profile
from velha_client.play.resources import Arrival, Resources
from velha_client.play.tournament import TournamentController, attending
from velha_client.text import wording
from velha_net.aio import Tasks
from velha_protocol.invites import Invite


@asynccontextmanager
async def launch(
    plan: Plan,
    profile: Profile,
    on_wait: Callable[[str], None] = lambda news: None,
    on_farewell: Callable[[str], None] = lambda news: None,
) -> AsyncIterator[Controller | TournamentController]:
    """Yield once in the room or the tournament. However the block ends, it can be resumed.

    The callbacks are told what is taking time on the way in, and how to come back on the way out.
    """
    async with AsyncExitStack() as stack:
        resources = Resources(stack, profile, on_wait)
        arrival = await _enter(resources, plan)
        if arrival.sessions[0].role:
            async with attending(resources, arrival, on_farewell) as tournament:
                yield tournament
            return
        _save_seat(resources, arrival)
        hosted = resources.hosted
        delivery = None
        if hosted and not hosted.hosting.is_local:
            delivery = ResultDelivery(hosted, arrival.sessions[0], arrival.is_again)
            stack.push_async_callback(delivery.close)
        following = Tasks()
        invitations = await _invitations(resources, arrival, following)
        follower = Follower(arrival.sessions)
        departure = Departure(
            follower,
            resources.keeper,
            place="guest" if not hosted else "host" if delivery else "local",
            is_by_invite=invitations is not None,
            keeps_room=arrival.is_again or not profile.is_piped,
        )
        departure.save_seat()
        controller = Controller(
            follower, departure, invitations, resources.notices, delivery, is_muted=profile.is_muted
        )
        if follower.now.state.quick:
            controller.quick_server = arrival.server
        if departure.place == "host" and follower.now.state.rules.is_correspondence:
            resources.notices.warn(wording.only_while_hosting())
        is_seat_lost = False
        try:
            yield controller
        except SeatLost as lost:
            if lost.is_replaced and departure.place == "host":
                on_wait(wording.still_hosting())
                await asyncio.Event().wait()
            is_seat_lost = True
            raise
        finally:
            await following.cancel()
            await controller.finish()
            if departure.farewell and not is_seat_lost:
                on_farewell(departure.farewell)
            # Before our own session closes, or the guest would be invited to claim the game.
            await resources.stop_hosting()


async def _enter(resources: Resources, plan: Plan) -> Arrival:
    match plan:
        case plans.Host():
            return await opening.host(resources, plan)
        case plans.New():
            return await opening.new(resources, plan)
        case plans.Local():
            return await opening.local(resources, plan)
        case plans.LocalBot():
            return await opening.against_bot(resources, plan)
        case plans.Organise():
            return await opening.tournament(resources, plan)
        case plans.Join():
            return await joining.join(resources, plan)
        case plans.Watch():
            return await joining.watch(resources, plan)
        case plans.Quick():
            return await joining.quick(resources, plan)
        case plans.Resume():
            return await resuming.resume(resources, plan)


def _save_seat(resources: Resources, arrival: Arrival) -> None:
    first = arrival.sessions[0]
    if first.seat is not None:
        tokens = (session.token for session in arrival.sessions if session.token)
        seat = resources.seat(arrival.server, first.state.room, *tokens)
        resources.keeper.save(replace(seat, link=arrival.earlier_link))


async def _invitations(resources: Resources, arrival: Arrival, tasks: Tasks) -> Invitations | None:
    hosted, first = resources.hosted, arrival.sessions[0]
    if first.state.quick or (hosted and hosted.hosting.is_local):
        return None
    if not hosted:
        # Parsed, because the player will tell a friend to paste it into a shell.
        return Invitations(invitation.to_server(Invite.parse(first.invite)))
    own = HostInvitations(hosted, first, resources.keeper, resources.notices, arrival.earlier_link)
    await own.refresh()
    own.has_changed.clear()
    tasks.start(own.follow())
    return own
