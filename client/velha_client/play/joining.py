"""The plans that enter a room that someone else has opened, or will."""

from velha_client.channel import Refused
from velha_client.play import lookup, plans
from velha_client.play.resources import Arrival, Resources
from velha_client.session import new_token


async def join(resources: Resources, plan: plans.Join) -> Arrival:
    invite = await lookup.locate(plan.invite)
    session, token = await resources.connect(invite.server), new_token()
    # Saved first: a seat whose answer never arrives is taken all the same.
    resources.keeper.save(resources.seat(invite.server, invite.code, token))
    try:
        await session.join(invite.code, token=token)
    except Refused:
        resources.keeper.forget()
        raise
    return Arrival(invite.server, [session])


async def watch(resources: Resources, plan: plans.Watch) -> Arrival:
    invite = await lookup.locate(plan.invite)
    session = await resources.connect(invite.server)
    await session.watch(invite.code)
    return Arrival(invite.server, [session])


async def quick(resources: Resources, plan: plans.Quick) -> Arrival:
    session = await resources.connect(plan.server)
    await session.quick()
    return Arrival(plan.server, [session], is_quick=True)
