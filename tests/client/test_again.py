"""A room with a friend outlasts quitting, with its invite and its score."""

import asyncio
import re
import shutil
from contextlib import asynccontextmanager
from random import Random
from types import SimpleNamespace

import pytest

from tests.support.bad_network import BadNetwork
from tests.support.clock import DAY, pass_time
from tests.support.processes import free_port
from tests.support.terminal import Terminal
from tests.support.wire import PATIENCE
from velha_client import channel
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_client.play.plans import Profile
from velha_client.storage import friend_rooms, history, seats, totals
from velha_common.errors import Failure
from velha_common.files import user_folder
from velha_net.aio import in_background
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.requests import Create, Quit
from velha_server.admin.backup import back_up
from velha_server.admin.restore import restore


@asynccontextmanager
async def playing(plan, name="Bia", on_wait=lambda news: None, **profile):
    """Yield a controller that follows its room, and has `until`."""
    has_changed = asyncio.Event()

    async def follow():
        async for _ in controller.events():
            has_changed.set()

    async def until(condition):
        while not condition(controller.now.state):
            has_changed.clear()
            await has_changed.wait()

    async with launch(plan, Profile(name, **profile), on_wait) as controller:
        controller.until = until
        async with in_background(follow()):
            yield controller


async def resign(controller):
    await controller.until(lambda state: state.status == "playing")
    await controller.requests.resign()
    await controller.until(lambda state: state.status == "over")


def again(name=""):
    return plans.Resume(friend_rooms.find(name).room, is_again=True)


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
                await bia.departure.leave()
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
        assert [player.wins for player in bia.now.state.players] == [1, 0]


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
    plan = plans.Resume(ana.now.state.room, is_again=True)

    async def play_again():
        async with playing(plan, on_wait=lambda news: is_waiting.set()) as controller:
            is_waiting.set()
            await controller.until(lambda state: state.game == 2)
            return controller.departure.place, [
                player.wins for player in controller.now.state.players
            ]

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
        assert await ana.delivery.unaware_guest() is None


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
        assert bia.now.has_player_left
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


async def test_quitting_just_as_a_rematch_begins_keeps_that_game(server, connect, monkeypatch):
    rui, ask = await connect(server), channel.Channel.ask

    async def ask_too_late(self, request):
        if isinstance(request, Quit):
            await rui.do("rematch")
        return await ask(self, request)

    monkeypatch.setattr(channel.Channel, "ask", ask_too_late)
    await rui.do("create")
    async with playing(plans.Join(Invite(server.listener.address, rui.room))) as bia:
        await resign(bia)
        await bia.requests.rematch()
    assert [seat.status for seat in seats.free_seats()] == ["your_turn"]


async def test_old_rooms_do_not_pile_up(lose_to, monkeypatch):
    monkeypatch.setattr(friend_rooms, "MAX_KEPT", 4)
    rooms = [(await lose_to(name)).room for name in ("Eva", "Ivo", "Rui", "Ana", "Rui", "Leo")]
    # Two with one name may be two people.
    assert [seat.room for seat in friend_rooms.recent()] == rooms[:1:-1]


async def test_an_opponent_is_found_as_people_type_names(lose_to):
    rooms = {name: (await lose_to(name)).room for name in ("João", "João Pedro", "Ivo")}
    typed = {"": "Ivo", "joao": "João", "JOÃO  p": "João Pedro", rooms["João"].lower(): "João"}
    assert {text: friend_rooms.find(text).opponent for text in typed} == typed
    with pytest.raises(Failure, match="no room with Eva"):
        friend_rooms.find("Eva")


async def test_the_commands_list_and_forget_rooms_and_total_the_games(lose_to, run):
    assert "nobody to play again" in (await run("velha", "again")).err
    rui = await lose_to()
    async with playing(again()) as bia:
        await rui.do("rematch")
        await rui.until(game=2)
        await rui.do("resign")
        await bia.until(lambda state: state.game == 2 and state.status == "over")
    total = ("Rui", rui.room, {"won": 1, "lost": 1})
    assert totals.against_opponents_in(history.page(1, 9).games) == [total, total]
    assert "Against Rui: 1 won, 1 lost, 0 drawn." in (await run("velha", "history")).out
    assert rui.room in (await run("velha", "again", "--list")).out
    assert (await run("velha", "again", "--forget", "rui")).status == 0
    assert seats.free_seats() == []


# Two friends of one name.


@pytest.fixture
def leave_unfinished(server, connect):
    """Bia joins someone's room, and quits in mid-game. Return that someone."""

    async def start_one(name="Rui"):
        rui = await connect(server)
        await rui.do("create", name=name)
        rui.plan = plans.Join(Invite(server.listener.address, rui.room))
        async with playing(rui.plan):
            pass
        await rui.until(lambda state: state["players"][1:] and not state["players"][1]["online"])
        return rui

    return start_one


def saved_rooms():
    return {seat.room for seat in seats.free_seats()}


@pytest.mark.parametrize("words", [["Rui"], ["--forget", "Rui"], ["--forget", "r"]])
async def test_a_name_that_fits_two_rooms_lists_them(lose_to, leave_unfinished, run, words):
    eva, first, second = await lose_to("Eva"), await lose_to(), await leave_unfinished()
    ending = await run("velha", "again", *words)
    assert (ending.status, ending.out) == (1, "")
    assert re.findall(r"^(\w{6}) +Rui", ending.err, re.M) == [second.room, first.room]
    assert saved_rooms() == {eva.room, first.room, second.room}


async def test_a_room_that_is_open_does_not_pass_its_name_on_to_another(lose_to):
    await lose_to()
    async with playing((await lose_to()).plan):
        with pytest.raises(Failure, match="More than one room"):
            friend_rooms.find("Rui")


async def test_two_friends_of_one_name_have_a_total_each(lose_to, run):
    first, second = await lose_to(), await lose_to()
    assert (await run("velha", "history")).out.count("Against Rui: 0 won, 1 lost") == 2
    found = totals.against_opponents_in(history.page(1, 9).games)
    assert {total.room for total in found} == {first.room, second.room}


async def test_the_computer_has_one_total_which_its_namesake_does_not_share(lose_to, run):
    for _ in range(2):
        async with playing(plans.Local(Create(bot="easy"))) as bia:
            await resign(bia)
    friend = await lose_to("Easy bot")
    assert set((await run("velha", "history")).out.splitlines()[-2:]) == {
        "Against Easy bot: 0 won, 2 lost, 0 drawn.",
        f"Room {friend.room}. Against Easy bot: 0 won, 1 lost, 0 drawn.",
    }


@pytest.mark.parametrize("command", ["again", "resume"])
@pytest.mark.parametrize(("answer", "status"), [("yes\n", 0), ("\n", 1), ("\x04", 1)])
async def test_forgetting_an_unfinished_game_asks_first(
    leave_unfinished, stack, command, answer, status
):
    rui, terminal = await leave_unfinished(), Terminal()
    await terminal.start(command, "--forget", rui.room)
    stack.push_async_callback(terminal.close)
    await terminal.expect(rf"(?s){rui.room} +Rui.*Type yes")
    terminal.type(answer)
    assert (await terminal.ending())[0] == status
    state = (await rui.do("peek", room=rui.room))["state"]
    assert (saved_rooms(), state["status"]) == (
        ({rui.room}, "playing") if status else (set(), "over")
    )


async def test_a_script_forgets_an_unfinished_game_only_by_its_code(leave_unfinished, run):
    rui = await leave_unfinished()
    refused = await run("velha", "again", "--forget", "r", stdin="yes\n")
    assert (refused.status, rui.room in refused.err, saved_rooms()) == (1, True, {rui.room})
    assert (await run("velha", "again", "--forget", "")).status == 2
    assert (await run("velha", "again", "--forget", rui.room)).status == 0
    assert saved_rooms() == set()


async def test_forgetting_asks_about_a_game_that_began_while_away(lose_to, server, connect, run):
    rui, lost_connection = await lose_to(), await connect(server)
    await lost_connection.do("resume", room=rui.room, token=seats.free_seats()[0].tokens[0])
    await lost_connection.do("rematch")
    await lost_connection.close()
    await rui.do("rematch")
    assert (await run("velha", "again", "--forget", "Rui")).status == 1
    assert (await rui.do("peek", room=rui.room))["state"]["status"] == "playing"


async def test_forgetting_shows_and_keeps_a_result_that_came_while_away(leave_unfinished, run):
    await (await leave_unfinished()).do("resign")
    ending = await run("velha", "again", "--forget", "Rui")
    assert (ending.status, "Rui resigned" in ending.out, results()) == (0, True, [(1, True)])


async def host_one_game(port=0):
    """Ana hosts Rui, from the same folder, and both quit after a game."""
    async with playing(plans.Host(Create(), "127.0.0.1", port), "Ana") as ana:
        async with playing(plans.Join(Invite.parse(ana.invitation.line)), "Rui") as rui:
            await resign(rui)
        await ana.until(lambda state: state.players[1].quit)


async def test_with_both_seats_in_one_folder_the_named_one_is_forgotten(run):
    await host_one_game()
    assert (await run("velha", "again", "--forget", "Ana")).status == 0
    assert [seat.opponent for seat in seats.free_seats()] == ["Rui"]


# A result that came while the player was away.


def results():
    games = history.page(1, 9).games
    return sorted((game.game, game.result.winner == game.you) for game in games)


@pytest.mark.parametrize("way", ["again", "resume", "join"])
async def test_a_missed_result_is_shown_and_saved(leave_unfinished, run, way):
    rui = await leave_unfinished()
    await rui.do("resign")
    await rui.do("rematch")
    invite = [str(rui.plan.invite)] if way == "join" else []
    ending = await run("velha", way, *invite, stdin="quit\n")
    assert "Bia (O) wins: Rui resigned." in ending.out
    assert ((await rui.do("peek", room=rui.room))["state"]["game"], results()) == (1, [(1, True)])


async def test_a_missed_result_is_saved_after_an_automatic_reconnect(server, connect, stack):
    rui, network = await connect(server), await stack.enter_async_context(BadNetwork(server.port))
    await rui.do("create", name="Rui")
    async with playing(plans.Join(Invite(Address("127.0.0.1", network.port), rui.room))) as bia:
        await rui.until(status="playing")
        network.misbehave(Random(), cut=1)
        await rui.do("move", row=0, col=0)
        await rui.until(lambda state: not state["players"][1]["online"])
        await rui.do("resign")
        await rui.do("rematch")
        network.misbehave(None)
        await bia.until(lambda state: state.result and state.players[1].online)
    assert (bia.now.state.game, results()) == (1, [(1, True)])


async def test_a_kept_room_may_have_had_another_game_since(lose_to, server, connect, run):
    """A request for a rematch stands if the connection was down when its player quit."""
    rui, dropped = await lose_to(), await connect(server)
    await dropped.do("resume", room=rui.room, token=friend_rooms.find("").tokens[0])
    await dropped.do("rematch")
    await dropped.close()
    for request in ("rematch", "resign", "rematch"):
        await rui.do(request)
    assert "Rui resigned" in (await run("velha", "again", stdin="quit\n")).out
    assert results() == [(1, False), (2, True)]


async def test_a_result_is_not_lost_once_the_next_game_has_begun(
    leave_unfinished, server, connect, run
):
    rui, elsewhere = await leave_unfinished(), await connect(server)
    await rui.do("resign")
    await rui.do("rematch")
    await elsewhere.do("resume", room=rui.room, token=friend_rooms.find("").tokens[0])
    await elsewhere.do("rematch")
    news = "Game 1 has ended. Bia (O) wins: Rui resigned."
    assert news in (await run("velha", "resume", stdin="quit\n")).out
    assert results() == [(1, True)]
    assert news not in (await run("velha", "resume", stdin="quit\n")).out


@pytest.fixture
def restored(server, start_server, connect, tmp_path):
    """Stop the server, and start it from the backup. Return Rui's new connection."""

    async def go_back(rui):
        await server.stop()
        restore(tmp_path / "data", tmp_path / "backup.db", lambda: None)
        back = await connect(await start_server(port=server.port))
        await back.do("resume", room=rui.room, token=rui.token)
        return back

    return go_back


async def test_after_a_restore_the_second_ending_replaces_the_first(
    leave_unfinished, restored, tmp_path
):
    rui = await leave_unfinished()
    async with playing(plans.Resume()) as bia:
        back_up(tmp_path / "data", tmp_path / "backup.db")
        await resign(bia)
        await bia.review()
        rui = await restored(rui)
        await bia.until(lambda state: state.status == "playing")
        await rui.do("resign")
        await bia.until(lambda state: state.status == "over")
        assert (await bia.review()).summary.result.winner == "O"
    assert results() == [(1, True)]


async def test_after_a_restore_again_shows_the_second_ending(
    leave_unfinished, restored, run, tmp_path
):
    rui = await leave_unfinished()
    back_up(tmp_path / "data", tmp_path / "backup.db")
    async with playing(plans.Resume()) as bia:
        await resign(bia)
    (first,) = (user_folder() / "games").iterdir()
    first.rename(first.with_name("0" * 12 + first.name[12:]))  # It ended some time ago.
    rui = await restored(rui)
    await rui.do("resign")
    await rui.do("rematch")
    assert "Rui resigned" in (await run("velha", "again", stdin="quit\n")).out
    assert results() == [(1, True)]


# A room that was given up.


async def notice(controller):
    return (await asyncio.wait_for(controller.notices.get(), PATIENCE)).text


async def test_forgetting_a_room_tells_the_friend_who_waits_in_it(lose_to, run):
    rui = await lose_to()
    await rui.do("rematch")
    assert (await run("velha", "again", "--forget", "Rui")).err == ""
    assert (await rui.do("peek", room=rui.room))["state"]["players"][1]["left"]


@pytest.mark.parametrize("when", ["before", "meanwhile"])
async def test_again_says_that_the_friend_has_given_the_room_up(lose_to, when):
    rui = await lose_to()
    if when == "before":
        await rui.do("leave")
    async with playing(again()) as bia:
        if when == "meanwhile":
            await rui.do("leave")
        assert (await notice(bia)).startswith("Rui has given this room up.")


async def test_a_guest_gives_up_a_room_that_is_closed_and_both_are_warned(run):
    await host_one_game()
    assert "Ana could not be told" in (await run("velha", "again", "--forget", "Ana")).err
    assert "If Rui has given this room up" in (await run("velha", "again", stdin="quit\n")).out


async def test_a_guest_hears_that_the_host_has_gone_on_to_another_room(run, monkeypatch):
    monkeypatch.setattr(channel, "LONGEST_DELAY", 0.1)
    await host_one_game(port := free_port())
    assert "Rui could not be told" in (await run("velha", "again", "--forget", "Rui")).err
    news = asyncio.Queue()
    async with asyncio.timeout(PATIENCE):
        async with in_background(launch(again(), Profile(), news.put_nowait).__aenter__()):
            assert "If Ana has given this room up" in await news.get()
            async with playing(plans.Host(Create(), "127.0.0.1", port)):
                assert "Ana may have given your room up" in await news.get()


@pytest.mark.parametrize("is_guest_there", [True, False])
async def test_a_host_who_leaves_is_told_if_the_guest_cannot_know(connect, is_guest_there):
    async with playing(plans.Host(Create(), "127.0.0.1", 0)) as ana:
        invite = Invite.parse(ana.invitation.line)
        rui = await connect(SimpleNamespace(url=invite.server.websocket_url))
        await rui.do("join", room=invite.code, name="Rui")
        await resign(ana)
        if not is_guest_there:
            await rui.close()
            await ana.until(lambda state: not state.players[1].online)
        await ana.departure.leave()
    assert ("Rui could not be told" in (ana.departure.farewell or "")) != is_guest_there


async def test_a_room_is_not_left_unheard_while_the_connection_is_down(
    lose_to, server, monkeypatch
):
    rui = await lose_to()
    monkeypatch.setattr("velha_client.play.departure.EXIT_TIMEOUT", 0.01)
    async with playing(again()) as bia:
        await server.stop()
        await bia.until(lambda state: bia.now.outage)
        with pytest.raises(Failure, match="not sent"):
            await bia.departure.leave()
    assert saved_rooms() == {rui.room}


async def test_a_host_does_not_wait_for_their_own_room(home):
    await host_one_game()
    shutil.rmtree(next(home.glob("seats/*/velha.db")).parent)
    with pytest.raises(Failure, match="The game is no longer in"):
        await asyncio.wait_for(launch(again(), Profile()).__aenter__(), PATIENCE)


# Taking back a loss.


@pytest.mark.parametrize("is_heard", [True, False])
async def test_an_ending_that_was_taken_back_is_practice(server, connect, is_heard):
    async with playing(plans.New(server.listener.address, Create(bot="perfect"))) as bia:
        while not bia.now.state.result:
            ply = bia.now.state.ply
            await bia.requests.move(*divmod("".join(bia.now.state.board).index("."), 3))
            await bia.until(lambda state, ply=ply: state.ply == ply + 2)
        await bia.review()
        assert totals.against_opponents_in(history.page(1, 9).games)[0].counts == {"lost": 1}
        (path,) = (user_folder() / "games").iterdir()
        as_lost = path.read_bytes()
        await bia.requests.undo()
        await bia.until(lambda state: state.practice)
    if not is_heard:  # As if the terminal had stopped before the server's answer.
        path.write_bytes(as_lost)
        async with playing(plans.Resume()):
            pass
    games = history.page(1, 9).games
    assert ([game.practice for game in games], totals.against_opponents_in(games)) == (
        [True],
        [None],
    )
