"""Carries out a plan, and hands the room to a controller."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from velha_client.play import invitation, joining, lookup, opening, plans, resuming
from velha_client.play.controller import Controller
from velha_client.play.delivery import ResultDelivery
from velha_client.play.invitation import Invitation
from velha_client.play.plans import Plan, Profile
from velha_client.play.resources import Arrival, Resources
from velha_protocol.invites import Invite


@asynccontextmanager
async def launch(plan: Plan, profile: Profile) -> AsyncIterator[Controller]:
    """Yield once in the room. However the block ends, an unfinished game can be resumed."""
    async with AsyncExitStack() as stack:
        resources = Resources(stack, profile)
        arrival = await _enter(resources, plan)
        _save_seat(resources, arrival)
        hosted = resources.hosted
        delivery = None
        if hosted and not hosted.hosting.is_local:
            delivery = ResultDelivery(hosted, arrival.sessions[0])
            stack.push_async_callback(delivery.close)
        controller = Controller(
            arrival.sessions,
            _invitation(resources, arrival),
            resources.notices,
            resources.keeper,
            delivery,
            place="guest" if not hosted else "host" if delivery else "local",
            is_muted=profile.is_muted,
        )
        try:
            yield controller
        finally:
            await controller.finish()
            if not controller.is_resumable:
                resources.keeper.forget()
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
        resources.keeper.save(lookup.described(seat, first.state, first.seat))


def _invitation(resources: Resources, arrival: Arrival) -> Invitation | None:
    hosted, first = resources.hosted, arrival.sessions[0]
    if arrival.is_quick or (hosted and hosted.hosting.is_local):
        return None
    if hosted:
        return hosted.invitation(first.state.room)
    # Parsed, because the player will tell a friend to paste it into a shell.
    return invitation.to_server(Invite.parse(first.invite))
