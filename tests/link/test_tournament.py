"""A class of phones, all through one link."""

import asyncio

from tests.support.clock import pass_time
from tests.support.tournaments import tick
from velha_client import Game
from velha_client.terminal_session import TerminalSession
from velha_game.values import make_rules
from velha_protocol.requests import End, Start


async def test_thirty_play_through_the_link_and_meet_no_limit(
    start_linked, service, session, stack
):
    server = await start_linked(service, is_hosted=True)
    organiser = await stack.enter_async_context(TerminalSession(server.url))
    code = (await organiser.organise(make_rules(clock=60), 30)).tournament
    assert organiser.invite == f"{server.link}/t/{code}"
    players = await asyncio.gather(*(session(server.link, f"P{n}") for n in range(30)))
    await asyncio.gather(*(player.enter(organiser.invite) for player in players))

    async def play_one(player):
        await anext(player.games())
        await player.rest()
        async for state in player.turns():
            await player.move(*Game.from_state(state).legal_moves[0])
        return await player.replay(player.state.room)

    await organiser.order(Start())
    await tick(server)
    await pass_time(server, 3)
    assert len({game.summary.room for game in await asyncio.gather(*map(play_one, players))}) == 15
    await organiser.order(End())
    for player in players:
        last = await player.wait_for_tournament(lambda now: now.status == "over")
        assert sum(line.points for line in last.players) == 15
    assert not server.activity.limits_hit


async def test_an_outage_of_the_link_stops_the_tournaments_clock(spawn, service, session):
    where = ("--host", "127.0.0.1", "--port", 0, "--tunnel", service)
    organiser = await spawn("velha", "tournament", *where)
    link = (await organiser.expect(r"https://127\.0\.0\.1:\d+/t/\w{6}"))[0]
    players = [await session(link, name) for name in ("Ana", "Rui")]
    for player in players:
        await player.enter(link)
    organiser.type("start\n")
    await asyncio.gather(*(anext(player.games()) for player in players))

    await service.stop()
    stopped_at = (await organiser.expect(r"Paused, with (\d+):(\d+) left")).groups()
    await service.start()
    resumed_at = (await organiser.expect(r"\n(\d+):(\d+) left\.")).groups()
    stopped, resumed = (int(m) * 60 + int(s) for m, s in (stopped_at, resumed_at))
    assert stopped - resumed in (0, 1)
    await players[0].move(4, 4)
    assert (
        await players[1].wait_for(lambda state: state.ply == 1 and not state.paused)
    ).turn == "O"
