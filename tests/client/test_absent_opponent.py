"""Plain mode when the opponent is not there."""

import asyncio
import queue

import pytest

from tests.support.clock import pass_time
from tests.support.wire import PATIENCE
from velha_client.plain import absence, console, game, run
from velha_client.play import plans
from velha_client.storage import seats
from velha_common.errors import Failure
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.requests import Create
from velha_server.rooms import objections


class Player(console.Console):
    """Plain mode in this process, on lines that the test gives it."""

    def __init__(self, is_interactive):
        super().__init__()
        self.is_interactive = is_interactive
        self.input, self.said = queue.Queue(), asyncio.Queue()

    def type(self, *lines):
        for line in lines:
            self.input.put(line)

    def say(self, *lines):
        self.said.put_nowait("\n".join(lines))

    async def expect(self, text):
        async with asyncio.timeout(PATIENCE):
            while text not in await self.said.get():
                pass


@pytest.fixture
def plain(monkeypatch, stack):
    monkeypatch.setattr(absence, "ABSENCE_SECONDS", 0)

    def start(plan, *lines, is_interactive=False):
        player = Player(is_interactive)
        monkeypatch.setattr(run, "Console", lambda: player)
        monkeypatch.setattr(console, "_raw_lines", lambda _: iter(player.input.get, None))
        player.type(*lines)
        player.done = asyncio.create_task(run.play(plan, plans.Profile("Bia")))
        stack.callback(player.type, None)
        stack.push_async_callback(asyncio.wait, [player.done])
        stack.callback(player.done.cancel)
        return player

    return start


@pytest.fixture
async def rui(server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui")
    rui.invite = Invite(Address.parse(server.url), rui.room)
    return rui


async def gives_up(player):
    with pytest.raises(Failure, match="no opponent has been here for a minute"):
        await asyncio.wait_for(player.done, PATIENCE)
    assert len(seats.unfinished()) == 1


@pytest.mark.parametrize("moves", [[], ["1 1", "2 2"]])
async def test_a_piped_game_stops_waiting_for_an_opponent_who_has_gone(plain, rui, moves):
    bia = plain(plans.Join(rui.invite), *moves, None)
    await rui.until(status="playing")
    await rui.close()
    await gives_up(bia)


async def test_and_for_a_server_that_has_gone(plain, rui, server):
    bia = plain(plans.Join(rui.invite), "1 1", None)
    await bia.expect("Waiting for Rui")
    await server.stop()
    await gives_up(bia)


async def test_and_for_a_first_opponent_that_it_has_no_move_for(plain, server):
    await gives_up(plain(plans.New(Address.parse(server.url), Create()), None))


async def test_a_script_with_moves_waits_for_its_first_opponent(plain, server, connect):
    bia = plain(plans.New(Address.parse(server.url), Create(public=True)), "1 1", None)
    await bia.expect("Waiting for an opponent")
    await bia.pipe_closed.wait()
    rui = await connect(server)
    await rui.do("join", room=(await rui.do("list"))["rooms"][0]["room"])
    assert (await rui.until(ply=1))["last"] == [1, 1]


async def test_a_pipe_that_is_open_keeps_waiting(plain, rui, server, connect):
    bia = plain(plans.Join(rui.invite), "1 1")
    await rui.until(status="playing")
    await rui.close()
    await bia.expect("Rui is offline")
    back = await connect(server)
    await back.do("resume", room=rui.room, token=rui.token)
    await back.do("move", row=0, col=0)
    await back.until(ply=2)


async def test_the_turn_is_told_again_when_a_pause_ends(plain, rui, server, connect):
    await rui.close()
    while server.node.rooms:
        await server.node.beat()
    bia = plain(plans.Join(rui.invite), is_interactive=True)
    await bia.expect("Paused")
    await (await connect(server)).do("resume", room=rui.room, token=rui.token)
    await bia.expect("The game goes on.\nWaiting for Rui (X).")


@pytest.mark.parametrize("lines", [["claim"], ["leave", "yes"]])
async def test_someone_who_types_may_call_a_paused_game_off(plain, rui, server, monkeypatch, lines):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    await rui.close()
    while server.node.rooms:
        await server.node.beat()
    bia = plain(plans.Join(rui.invite), is_interactive=True)
    await bia.expect("Type claim to call the game off")
    bia.type(*lines)
    await bia.expect("The game was called off, with no winner.")


async def test_plain_mode_shows_both_totals_and_warns_once(plain, server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui", time=600, size=4)
    bia = plain(plans.Join(Invite(Address.parse(server.url), rui.room)), is_interactive=True)
    await bia.expect("Bia (O) 10:00.")
    said = []
    for ply, col in ((0, 0), (2, 1), (4, 2)):
        await rui.until(ply=ply)
        await rui.do("move", row=0, col=col)
        await pass_time(server, 0 if ply else 545)
        bia.type(f"3 {col}")
    while "played 3 2" not in "".join(said):
        said.append(await asyncio.wait_for(bia.said.get(), PATIENCE))
    assert "".join(said).count("Low on time, Bia: 0:") == 1


async def test_a_resignation_typed_in_an_outage_is_refused_before_the_outage_ends(
    plain, rui, server, monkeypatch
):
    waits, finish = [], game.Tasks.finish
    monkeypatch.setattr(
        game.Tasks,
        "finish",
        lambda self, seconds=None: waits.append(seconds) or finish(self, seconds),
    )
    bia = plain(plans.Join(rui.invite), is_interactive=True)
    await bia.expect("Waiting for Rui")
    await server.stop()
    await bia.expect("Connection lost")
    waits.clear()
    bia.type("1 1", "resign")  # The move waits for the connection, and the next line must not.
    await bia.expect("that was not sent")
    assert waits == [0, 0]
