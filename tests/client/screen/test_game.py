"""Games on the screen, against a real server."""

import re
from types import SimpleNamespace

import pytest

from tests.support.clock import as_if_restarted
from tests.support.wire import X_WINS, play
from velha_client.channel import SeatLost
from velha_client.play import plans
from velha_client.screen import game, quitting, status
from velha_client.storage import history, seats
from velha_client.text.drawing import qr_rows
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.requests import Create
from velha_server.admin import commands
from velha_server.rooms import objections


async def test_a_game_by_cursor_digits_and_mouse_then_a_review_and_a_rematch(versus):
    async with versus() as (bia, rui):
        bia.press("enter")
        await bia.see("! It is not your turn.")
        await rui.do("move", row=1, col=1)
        await bia.see("Your turn, Bia (O).")
        assert bia.bells == 1

        bia.press("enter")
        await bia.see("! That cell is taken; try 0 1.")
        bia.press("space")
        assert (await rui.until(ply=2))["last"] == [0, 1]

        await rui.do("move", row=0, col=0)
        await bia.see("played 0 0", "Your turn")
        bia.type("7 7")
        await bia.see("each from 0 to 2")
        bia.type("1 0")
        assert (await rui.until(ply=4))["last"] == [1, 0]

        await rui.do("move", row=2, col=0)
        await bia.see("played 2 0", "Your turn")
        await bia.pilot.click(offset=(38, 17))
        assert (await rui.until(ply=6))["last"] == [2, 2]

        await rui.do("move", row=0, col=2)
        await bia.see("Rui (X) wins with the line from", "r rematch", "You lose.", "\u2571")
        assert bia.text.count("\u2571") > 4

        await rui.do("rematch")
        await bia.see("wants a rematch")
        bia.press("v")
        await bia.see("Start", "mistake", "Bia (O) played 0 1.", "That turned a draw into a")
        await bia.see("Rui wants a rematch.")
        bia.press("escape", "r")
        await bia.see("Game 2", "Your turn, Bia (X).")
        bia.press("up", "up", "h", "j", "enter")
        assert (await rui.until(game=2, ply=1))["last"] == [1, 0]
    assert [game.you for game in history.page(1, 10).games] == ["O"]


async def test_names_and_chat_are_never_markup_and_wide_characters_stay_aligned(versus):
    async with versus(name="[b]中文" + "字" * 20) as (bia, rui):
        await rui.do("chat", text="[@click=app.quit]hi[/]")
        await bia.see("X [b]中文字", "[@click=app.quit]hi[/]")
        assert {strip.cell_length for strip in bia.strips} == {80}

        bia.type("tq 11 [/]")
        bia.press("enter")
        await bia.see("Bia: q 11 [/]")
        assert (await rui.next("chat"))["text"] == "q 11 [/]"

        bia.press("escape", "m")
        await bia.see("Chat is muted.")
        await rui.do("chat", text="unheard")
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        assert "unheard" not in bia.text


async def test_resigning_is_confirmed(versus):
    async with versus(clock=600) as (bia, rui):
        assert re.search(r"━ (10:00|9:\d\d)", bia.text)
        bia.press("g")
        await bia.see("Resign this game?")
        bia.press("escape")
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        await bia.click("g resign")
        await bia.see("Resign this game?")
        bia.press("down", "enter")
        await bia.see("Rui (X) wins: Bia resigned.")


async def test_a_claim_is_offered_once_it_is_open(versus, monkeypatch):
    async with versus() as (bia, rui):
        await rui.close()
        await bia.see("offline, claim in")
        assert "w claim" not in bia.text
        monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
        bia.press("w")
        await bia.see("Bia (O) wins: Rui did not come back.")

    async with versus() as (bia, rui):
        await rui.close()
        await bia.see("w claim")


async def test_a_move_waits_for_the_server_to_come_back(versus, server, start_server):
    async with versus() as (bia, rui):
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        await server.stop()
        await bia.see("○ reconnecting")
        bia.press("enter")
        await start_server(port=server.port)
        await bia.see("● connected", "Bia (O) played 1 1.")


async def test_quitting_keeps_the_seat_unless_it_is_given_up(versus, terminal):
    async with versus() as (bia, rui):
        bia.press("q", "q")
        await bia.exited()
    assert (bia.app.return_code, "velha resume" in bia.app.farewell) == (0, True)

    async with terminal(plans.Resume()) as bia:
        await bia.see("Waiting for Rui")
        bia.press("q", "down", "enter")
        await bia.exited()
    assert (await rui.until(lambda state: state["players"][-1]["left"]))["result"]["winner"] == "X"
    assert (bia.app.farewell, seats.free_seats()) == (None, [])
    assert len(history.page(1, 10).games) == 1


async def test_a_seat_taken_elsewhere_ends_with_that_news_and_no_farewell(
    versus, connect, server, home
):
    async with versus() as (bia, rui):
        (seat,) = (home / "seats").glob("*.json")
        (token,) = seats.SeatFile(seat).read().tokens
        await (await connect(server)).do("resume", room=rui.room, token=token)
        await bia.exited()
    assert (type(bia.app.error), bia.app.farewell) == (SeatLost, None)


async def test_a_host_who_leaves_closes_the_room_without_an_alarm(versus, server):
    async with versus() as (bia, rui):
        await rui.do("leave")
        await bia.see("Rui has left")
        await server.stop()
        await bia.see("room closed")
        assert "reconnecting" not in bia.text
        bia.press("q")
        await bia.exited()
    assert (bia.app.return_code, seats.free_seats()) == (0, [])


async def test_a_watcher_has_no_cursor_and_no_bell(terminal, server, pair):
    ana, rui = await pair(server)
    async with terminal(plans.Watch(Invite(Address.parse(server.url), ana.room))) as bia:
        await bia.see("● watching", "1 watching", "Waiting for Ana (X).")
        assert "┏" not in bia.text
        await play(ana, rui, X_WINS)
        await bia.see("Ana (X) wins", "v review")
        assert ("rematch" in bia.text, bia.bells) == (False, 0)


async def test_the_invite_is_one_line_that_can_be_copied_selected_or_scanned(terminal):
    plan = plans.Host(Create(), "127.0.0.1", 0, Address.parse("velha.lan"))
    async with terminal(plan) as bia:
        await bia.see("works on the same", "--internet", "█▀")
        (line,) = [strip.text.strip() for strip in bia.strips if "velha join http" in strip.text]
        assert re.fullmatch(r"velha join http://velha\.lan:7333/r/\w{6}", line)
        assert all(row in bia.text for row in qr_rows(line.split()[-1]))

        x, y = bia.find("http")
        await bia.pilot.mouse_down(offset=(x, y))
        await bia.pilot.hover(offset=(78, y))
        await bia.pilot.mouse_up(offset=(78, y))
        assert bia.app.clipboard == line.split()[-1]
        bia.press("c")
        await bia.see("Copied")
        assert bia.app.clipboard == (
            "Bia invites you to play tic-tac-toe. Get on the same network or Wi-Fi, and open this "
            f"link in a browser:\n{line.split()[-1]}"
        )

        await bia.pilot.resize_terminal(80, 20)
        await bia.see(line, gone="█")


async def test_the_moves_say_when_a_restore_takes_the_game_back(versus, server):
    async with versus() as (bia, rui):
        await bia.see("Waiting for Rui")
        (backup,) = await server.node.store.query("SELECT seq, state FROM rooms")
        await rui.do("move", row=1, col=1)
        await bia.see("played 1 1")
        await server.node.store.query("UPDATE rooms SET seq = $1, state = $2", *backup)
        server.node.room(rui.room).writer.read_again()
        await bia.see("The server was restored,", "the game went back")


async def test_a_pause_and_a_refused_claim_say_why(versus, server, monkeypatch):
    async with versus() as (bia, rui):
        bia.press("w")
        await bia.see("Your opponent is here")
        await as_if_restarted(server, rui.room)
        await bia.see("Paused: the host's server was stopped.")
        bia.press("enter")
        await bia.see("It is not your turn.")
        monkeypatch.setattr(game, "REFUSAL_SECONDS", 0)
        await bia.see("Paused: the host's server was stopped.", gone="not your turn")
        await rui.do("resign")
        await bia.see("You win!", gone="Paused")


async def test_a_removal_says_its_cause(versus, server):
    async with versus() as (bia, rui):
        await commands.close(server.node.store, rui.room)
        await bia.see("The server's host has closed this room.", gone="to chat")


@pytest.mark.parametrize("ending", ["the guest returns", "a key"])
async def test_a_host_who_quits_waits_for_a_guest_who_has_not_seen_the_result(
    terminal, connect, monkeypatch, ending
):
    monkeypatch.setattr(quitting, "DOUBLE_TAP_SECONDS", 0)
    async with terminal(plans.Host(Create(), "127.0.0.1", 0)) as bia:
        await bia.see("velha join")
        invite = Invite.parse(bia.text)
        hosted = SimpleNamespace(url=invite.server.websocket_url)
        rui = await connect(hosted)
        await rui.do("join", room=invite.code, name="Rui")
        await rui.close()
        await bia.see("offline")
        bia.press("q", "down", "enter")
        await bia.see("Rui has not seen the result", "quit now")
        if ending == "a key":
            bia.press("x")
        else:
            back = await connect(hosted)
            await back.do("resume", room=rui.room, token=rui.token)
            assert back.state["result"]["reason"] == "resign"
        await bia.exited()


async def test_a_clock_that_runs_out_with_no_verdict_is_doubted(versus, monkeypatch):
    async with versus(clock=600) as (bia, _):
        monkeypatch.setattr(status, "VERDICT_SECONDS", -600)
        await bia.see("No word from the server")
