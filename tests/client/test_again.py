"""A room shared with a person outlasts quitting, with its invite and its score."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest

from tests.support.clock import DAY, pass_time
from tests.support.processes import free_port
from velha_client import channel
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_client.play.plans import Profile
from velha_client.storage import history, seats, shared_rooms
from velha_protocol.errors import Failure
from velha_protocol.invites import Invite
from velha_protocol.net.aio import in_background
from velha_protocol.requests import Create


@asynccontextmanager
async def playing(plan, name="Bia", on_wait=lambda news: None, **profile):
    """Yield a controller that follows its room, and has `until`."""
    has_changed = asyncio.Event()

    async def follow():
        async for _ in controller.events():
            has_changed.set()

    async def until(condition):
        while not condition(controller.state):
            has_changed.clear()
            await has_changed.wait()

    async with launch(plan, Profile(name, **profile), on_wait) as controller:
        controller.until = until
        async with in_background(follow()):
            yield controller


async def resign(controller):
    await controller.until(lambda state: state.status == "playing")
    await controller.resign()
    await controller.until(lambda state: state.status == "over")


def again(name=""):
    return plans.Resume(shared_rooms.find(name).room, is_again=True)


@pytest.fixture
def lose_to(server, connect):
    """Bia joins someone's room, resigns and quits. Return that someone, who is still there."""

    async def play_one(name="Rui", leaves=False, **profile):
        rui = await connect(server)
        await rui.do("create", name=name)
        rui.plan = plans.Join(Invite(server.listener.address, rui.room))
        async with playing(rui.plan, **profile) as bia:
            await resign(bia)
            if leaves:
                await bia.leave()
        await rui.until(status="over")
        return rui

    return play_one


@pytest.mark.parametrize("way", ["again", "the old invite"])
async def test_the_next_game_is_in_the_same_room_with_the_score(lose_to, way):
    rui = await lose_to()
    await rui.until(lambda state: state["players"][1].get("quit"))
    async with playing(again() if way == "again" else rui.plan) as bia:
        state = await rui.until(lambda state: state["players"][1]["rematch"])
        assert "quit" not in state["players"][1]
        await rui.do("rematch")
        await bia.until(lambda state: state.game == 2)
        assert [player.wins for player in bia.state.players] == [1, 0]


@pytest.mark.parametrize("first", ["host", "guest"])
async def test_whoever_comes_first_waits_for_the_other(first, tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.1)
    hosted, is_waiting = plans.Host(Create(), "127.0.0.1", free_port()), asyncio.Event()
    async with playing(hosted, "Ana") as ana:
        async with playing(plans.Join(Invite.parse(ana.invitation.line)), "Rui") as rui:
            await resign(rui)
        await ana.until(lambda state: state.players[1].quit)
    # Both seats are in one folder here, where the host's comes first.
    files = {bool(seat.hosting): file for file, seat in seats.free_files()}
    plan = plans.Resume(ana.state.room, is_again=True)

    async def play_again():
        async with playing(plan, on_wait=lambda news: is_waiting.set()) as controller:
            is_waiting.set()
            await controller.until(lambda state: state.game == 2)
            return controller.place, [player.wins for player in controller.state.players]

    if first == "guest":
        assert files[True].try_lock()
    earlier = asyncio.create_task(play_again())
    await is_waiting.wait()
    files[True].release()
    (place, score), (_, other_score) = await asyncio.gather(earlier, play_again())
    assert (place, score, other_score) == (first, [1, 0], [1, 0])


async def test_a_host_whose_guest_never_comes_has_no_result_to_deliver(connect):
    async with playing(plans.Host(Create(), "127.0.0.1", 0)) as ana:
        invite = Invite.parse(ana.invitation.line)
        rui = await connect(SimpleNamespace(url=invite.server.websocket_url))
        await rui.do("join", room=invite.code)
        await resign(ana)
    async with playing(again()) as ana:
        assert await ana.unaware_guest() is None


async def test_resume_is_still_for_unfinished_games(lose_to):
    await lose_to()
    with pytest.raises(Failure, match="no unfinished game"):
        await launch(plans.Resume(), Profile()).__aenter__()


@pytest.mark.parametrize("how", [{"leaves": True}, {"is_piped": True}])
async def test_leaving_and_a_piped_game_give_the_room_up(lose_to, how, home):
    rui = await lose_to(**how)
    await rui.until(lambda state: state["players"][1]["left"])
    assert list((home / "seats").iterdir()) == []


async def test_a_game_against_the_computer_is_not_kept():
    async with playing(plans.Local(Create(bot="easy"))) as bia:
        await resign(bia)
    assert seats.free_seats() == []


async def test_a_room_whose_opponent_has_left_is_dropped_on_the_next_visit(lose_to):
    await (await lose_to()).do("leave")
    async with playing(again()) as bia:
        assert bia.has_player_left
    assert seats.free_seats() == []


async def test_a_room_that_the_server_has_dropped_is_forgotten(lose_to, server):
    await (await lose_to()).close()
    while server.node.rooms:
        await server.node.beat()
    await pass_time(server, 8 * DAY)
    with pytest.raises(Failure, match="is gone"):
        await launch(again(), Profile()).__aenter__()
    assert seats.free_seats() == []


async def test_quitting_takes_back_a_request_for_a_rematch(server, pair):
    ana, rui = await pair(server)
    assert (await ana.ask("quit"))["reason"] == "game_not_over"
    await ana.do("resign")
    await ana.do("rematch")
    await ana.do("quit")
    await rui.do("rematch")
    assert rui.state["status"] == "over"


async def test_old_rooms_do_not_pile_up(lose_to, monkeypatch):
    monkeypatch.setattr(shared_rooms, "MAX_KEPT", 4)
    rooms = [(await lose_to(name)).room for name in ("Eva", "Ivo", "Rui", "Ana", "Rui", "Leo")]
    # Two with one name may be two people.
    assert [seat.room for seat in shared_rooms.recent()] == rooms[:1:-1]
    assert [seat.room for seat in shared_rooms.last_with_each()] == rooms[:2:-1]


async def test_an_opponent_is_found_as_people_type_names(lose_to):
    rooms = {name: (await lose_to(name)).room for name in ("João", "João Pedro", "Ivo")}
    typed = {"": "Ivo", "joao": "João", "JOÃO  p": "João Pedro", rooms["João"].lower(): "João"}
    assert {text: shared_rooms.find(text).opponent for text in typed} == typed
    with pytest.raises(Failure, match="no room with Eva"):
        shared_rooms.find("Eva")


async def test_the_commands_list_and_forget_rooms_and_total_the_games(lose_to, run):
    assert "nobody to play again" in (await run("velha", "again")).err
    rui = await lose_to()
    async with playing(again()) as bia:
        await rui.do("rematch")
        await rui.until(game=2)
        await rui.do("resign")
        await bia.until(lambda state: state.game == 2 and state.status == "over")
    assert history.totals() == {"Rui": {"won": 1, "lost": 1}}
    assert "Against Rui: 1 won, 1 lost, 0 drawn." in (await run("velha", "history")).out
    assert rui.room in (await run("velha", "again", "--list")).out
    assert (await run("velha", "again", "--forget", "rui")).status == 0
    assert seats.free_seats() == []
