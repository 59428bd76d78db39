"""Every way from the menu into a game, and back."""

import re
import socket

import pytest

from tests.support.processes import free_port
from velha_client.play import plans
from velha_client.storage import history, preferences
from velha_protocol.invites import Invite


async def test_hosting_with_chosen_options_and_resuming(terminal):
    async with terminal(name=None) as bia:
        bia.press("enter")
        await bia.see("Where is your opponent?", "More options", gone="Diagonals")
        bia.press("down", *"Bia", "down", "right", "right", "down", "l", "down", "enter")
        await bia.see("Diagonals")
        bia.press("right", "down", "right", "enter")
        await bia.see("6x6, 3 in a row, main diagonal only, 1 min + 1 s", "this machine only")
        room = re.search(r"velha join http://127\.0\.0\.1:\d+/r/(\w+)", bia.text)[1]
        bia.press("q", "q")
        await bia.see("Host a game", "Your seat is kept")
        bia.press("5")
        await bia.see(room, "waiting", "this machine")
        bia.press("enter")
        await bia.see(f"/r/{room}")
    assert preferences.load().name == "Bia"


async def test_two_at_one_keyboard_find_their_game_in_the_history(terminal):
    async with terminal() as bia:
        await bia.click("Two at this keyboard")
        await bia.see("Second player")
        bia.press("down", *"Rui", "enter")
        await bia.see("Your turn, Bia (X).")
        bia.type("0010011102")
        await bia.see("Bia (X) wins")
        bia.press("q")
        await bia.see("Host a game")
        bia.press("6")
        await bia.see("Bia  Rui  X won")
        bia.press("enter")
        await bia.see("Bia (X) against Rui (O)")
        bia.press("end")
        await bia.see("Bia (X) wins")
        assert bia.bells == 0


async def test_options_that_do_not_go_together_can_be_mended(terminal):
    async with terminal() as bia:
        bia.press("3")
        await bia.see("Level")
        bia.press("left", "down", "down", "right", "enter")
        await bia.see("The perfect bot plays only on 3x3.")
        bia.press("left", "enter")
        await bia.see("Your turn")
        bia.press("enter")
        await bia.see("Perfect bot (O) played")


async def test_keys_typed_ahead_reach_the_page_that_they_are_meant_for(terminal):
    async with terminal() as bia:
        bia.press("?", "escape", "6", "escape", "3", "enter")
        await bia.see("Easy bot", "Your turn")


async def test_connecting_to_a_silent_server_can_be_cancelled(terminal, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("VELHA_SERVER", f"127.0.0.1:{silent.getsockname()[1]}")
        async with terminal() as bia:
            bia.press("7", "1", "enter")
            await bia.see("Connecting...")
            bia.press("escape")
            await bia.see("Host a game")


async def test_a_failure_is_shown_and_the_menu_goes_on(terminal, server, pair):
    ana, _ = await pair(server)
    async with terminal() as bia:
        bia.press("2")
        await bia.see("Invite")
        bia.press(*f"velha join {server.url}r/{ana.room}", "enter")
        await bia.see("That room is full.", "Invite")
        bia.press("down", "right", "enter")
        await bia.see("● watching")
        bia.press("q")
        await bia.see("Host a game")
        bia.press("7", "4")
        await bia.see("Server")
        bia.press(*f"127.0.0.1:{free_port()}", "enter")
        await bia.see("refused the connection")
        bia.press("escape", "escape", "escape", "q")
        await bia.exited()
    assert (bia.app.return_code, bia.app.error) == (0, None)


async def test_a_server_is_remembered_for_rooms_quick_match_and_ratings(terminal, server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui", public=True)
    async with terminal() as bia:
        bia.press("7", "3")
        await bia.see("Server")
        bia.press(*server.url, "enter")
        await bia.see(f"{rui.room}  waiting  Rui")
        bia.press("enter")
        await bia.see("Waiting for Rui (X).")

    ana = await connect(server)
    async with terminal() as bia:
        bia.press("7", "1")
        await bia.see(server.url)
        bia.press("enter")
        await bia.see("Waiting for an opponent.")
        assert "velha join" not in bia.text
        await ana.do("quick", name="Ana", secret="a" * 22)
        await bia.see("Your turn")
        bia.type("00")
        await ana.until(ply=1)
        await ana.do("move", row=1, col=1)
        await ana.do("resign")
        await bia.see("rated", "Ana resigned")
        bia.press("q")
        await bia.see("Host a game")
        bia.press("7", "4")
        await bia.see(server.url)
        bia.press("enter")
        await bia.see("1516", "you")


async def test_a_public_room_on_the_server_that_the_environment_names(
    terminal, server, connect, monkeypatch
):
    monkeypatch.setenv("VELHA_SERVER", server.url)
    async with terminal() as bia:
        bia.press("7", "2")
        await bia.see(server.url)
        bia.press("up", "up", "space", "enter")
        await bia.see("velha join")
        (room,) = (await (await connect(server)).do("list"))["rooms"]
        assert f"/r/{room['room']}" in bia.text


async def win_and_quit(bia, rui, server):
    bia.press("2", *f"{server.url}r/{rui.room}", "enter")
    await rui.until(status="playing")
    await rui.do("resign")
    await bia.see("Rui resigned")
    bia.press("q")


async def test_the_last_opponent_is_at_the_top_of_the_menu(terminal, server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui")
    async with terminal() as bia:
        await bia.see("Host a game", gone="again")
        await win_and_quit(bia, rui, server)
        await bia.see("a  Play Rui again", "The room and its score are kept")
        bia.press("6")
        await bia.see("Against Rui: 1 won, 0 lost, 0 drawn.")
        bia.press("escape", "a")
        await rui.until(lambda state: state["players"][1]["rematch"])
        await rui.do("rematch")
        await rui.do("resign")
        await bia.see("Game 2", "g leave")
        bia.press("g")
        await bia.see("Give up this room and its score?")
        await bia.click("Leave for good")
        await bia.see("Host a game", gone="again")


async def test_two_friends_of_one_name_each_have_a_line(terminal, server, connect):
    first, second = await connect(server), await connect(server)
    async with terminal() as bia:
        for rui in (first, second):
            await rui.do("create", name="Rui")
            await win_and_quit(bia, rui, server)
            await bia.see("The room and its score are kept")
        await bia.see(f"a  Play Rui again ({second.room})", f"b  Play Rui again ({first.room})")
        await bia.see(f"Room {second.room}, on 127.0.0.1:{server.port}. Last played")
        bia.press("6")
        (on_top,) = history.page(1, 1).games  # Either, if they ended in the same second.
        await bia.see(f"Room {on_top.room}. Against Rui: 1 won, 0 lost, 0 drawn.")
        bia.press("escape", "b")
        await first.until(lambda state: state["players"][1]["rematch"])
        await first.do("leave")
        await bia.see("Rui has given this room up.")


async def test_a_result_that_came_while_away_is_shown_before_the_next_game(
    terminal, server, connect
):
    rui = await connect(server)
    await rui.do("create", name="Rui")
    async with terminal() as bia:
        bia.press("2", *f"{server.url}r/{rui.room}", "enter")
        await bia.see("Waiting for Rui (X).")
        bia.press("q", "q")
        await bia.see("a  Play Rui again")
        await rui.do("resign")
        await rui.do("rematch")
        bia.press("a")
        await bia.see("You win!", "Rui resigned", "Rui wants a rematch. Press r to accept.")
        bia.press("r")
        await bia.see("Game 2")


async def test_the_host_form_says_who_carries_the_game_and_remembers_the_choice(terminal):
    async with terminal() as bia:
        bia.press("1")
        await bia.see("on this network", "Nothing leaves this network.")
        bia.press("right")
        await bia.see("anywhere, with a browser", "can read the game")
        bia.press("enter")
        await bia.see("The tunnel service 127.0.0.1:1 is down")
    async with terminal() as bia:
        bia.press("1")
        await bia.see("anywhere, with a browser", "can read the game")


@pytest.mark.parametrize(("typed", "name"), [("Bia", "Bia"), ("", "Player 2")])
async def test_a_guest_who_pastes_the_line_is_asked_for_a_name_once(
    terminal, server, connect, typed, name
):
    for is_first in (True, False):
        rui = await connect(server)
        await rui.do("create")
        plan = plans.Join(Invite(server.listener.address, rui.room))
        async with terminal(plan, name=preferences.load().name) as bia:
            if is_first:
                await bia.see("What should your opponent call you?")
                bia.press(*typed, "enter")
            assert (await rui.until(status="playing"))["players"][1]["name"] == name
            await bia.see("Game 1")
