"""The plans that open a room or a tournament: hosted, local, or on someone's server."""

from velha_client.bots import saved
from velha_client.bots.process import name_of
from velha_client.play import local_bot, plans
from velha_client.play.hosting import HostedServer
from velha_client.play.resources import Arrival, Resources
from velha_client.session import Session
from velha_client.storage.seats import Hosting
from velha_protocol.limits import DEFAULT_PORT
from velha_protocol.requests import Create

_LOCAL = Hosting("127.0.0.1", 0, is_local=True)


async def host(resources: Resources, plan: plans.Host) -> Arrival:
    hosted = await _start_server(resources, plan)
    arrival = await new(resources, plans.New(hosted.address, plan.room))
    hosted.expect_search()
    return arrival


async def tournament(resources: Resources, plan: plans.Organise) -> Arrival:
    if isinstance(server := plan.where, plans.Host):
        server = (await _start_server(resources, server)).address
    session = await resources.connect(server)
    await session.organise(plan.rules, plan.minutes, plan.is_public)
    if resources.hosted:
        resources.hosted.expect_search()
    return Arrival(server, [session], results=plan.results)


async def _start_server(resources: Resources, plan: plans.Host) -> HostedServer:
    wanted = Hosting(
        plan.host,
        DEFAULT_PORT if plan.port is None else plan.port,
        str(plan.public_url) if plan.public_url else None,
        relays=None if plan.relays is None else tuple(broker.url for broker in plan.relays),
        tunnels=None if plan.tunnels is None else tuple(map(str, plan.tunnels)),
    )
    hosted = await resources.host(wanted, or_any_port=plan.port is None)
    await hosted.wait_for_ways_in()
    return hosted


async def new(resources: Resources, plan: plans.New) -> Arrival:
    session = await resources.connect(plan.server)
    await _create(session, plan.room)
    return Arrival(plan.server, [session])


async def local(resources: Resources, plan: plans.Local) -> Arrival:
    server = (await resources.host(_LOCAL)).address
    first = await resources.connect(server, plan.name)
    code = await _create(first, plan.room)
    if plan.room.bot:
        return Arrival(server, [first])
    second = await resources.connect_as(server, plan.opponent)
    await second.join(code)
    await first.wait_for(lambda state: state.status == "playing")
    return Arrival(server, [first, second])


async def against_bot(resources: Resources, plan: plans.LocalBot) -> Arrival:
    bot = await local_bot.load(resources, plan.file)
    server = (await resources.host(_LOCAL)).address
    own = await resources.connect(server)
    other = await resources.connect_as(server, plan.name or name_of(plan.file), automated=True)
    first, second = (own, other) if plan.mark == "X" else (other, own)
    await second.join(await _create(first, plan.room))
    with resources.notices.warning_on_failure():
        saved.write(resources.keeper.server_folder(), saved.SavedBot(plan.file, other.token or ""))
    await local_bot.let_play(resources, bot, other, against=own)
    return Arrival(server, [own])


async def _create(session: Session, room: Create) -> str:
    state = await session.create(
        public=room.public,
        size=room.size,
        line=room.line,
        diagonals=room.diagonals,
        clock=room.clock,
        time=room.time,
        increment=room.increment,
        bot=room.bot,
        mark=room.mark,
        variant=room.variant,
        moves=room.moves,
    )
    return state.room
