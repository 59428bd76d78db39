"""Slips of the hand, missing opponents and dead connections, on the full screen."""

import asyncio
import re
from random import Random

import pytest
from textual import events

from tests.support.wire import X_WINS
from velha_client.play import plans
from velha_client.play.launch import launch
from velha_client.screen import cursor, moves
from velha_client.storage import seats
from velha_client.text.i18n import use_language
from velha_net.serving.ratelimit import Rate
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_protocol.requests import Create
from velha_server.hub.quotas import Quotas
from velha_server.rooms import objections

WORDS = [
    "good",
    "luck",
    "buddy",
    "ok",
    "gy",
    "qg",
    "qq",
    "11",
    "0 2",
    "w",
    "r",
    "v",
    "?",
    "SIM",
    "é",
]
SMALL = (40, 14)


def prose(chance):
    keys = []
    for _ in range(chance.randint(3, 8)):
        keys += [
            *chance.choice(WORDS),
            chance.choice(["space", "space", "enter", "tab", "backspace"]),
        ]
    return keys


@pytest.fixture
async def server(start_server):
    return await start_server(quotas=Quotas(chat=Rate("lines", 10_000, 1000)))


async def test_chat_keeps_the_keyboard_until_escape(versus):
    async with versus() as (bia, rui):
        bia.press("t", *"hi", "enter", *"good luck buddy", "enter")
        assert [(await rui.next("chat"))["text"] for _ in range(2)] == ["hi", "good luck buddy"]
        await bia.see("Typing: Esc to stop")
        bia.press("escape")
        await bia.see("Press t to chat", "g resign")


@pytest.mark.parametrize("seed", range(3))
async def test_no_prose_after_chat_was_opened_ever_moves_resigns_or_leaves(
    versus, server, connect, start_server, monkeypatch, seed
):
    chance = Random(seed)
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)

    async def type_on(expected):
        """Type around whatever has just happened, and check that only chat came of it."""
        mark = f"end{chance.random()}"
        bia.press(*prose(chance), "enter", *mark, "enter")
        await bia.see(mark)
        state = (await eve.do("peek", room=rui.room))["state"]
        me = state["players"][1]
        assert (state["status"], state["ply"], me["left"], me["rematch"]) == (
            *expected,
            False,
            False,
        )

    async with versus() as (bia, rui):
        eve = await connect(server)
        bia.press("t")
        await type_on(("playing", 0))
        await rui.do("move", row=0, col=0)
        await type_on(("playing", 1))
        bia.app.post_message(events.AppBlur())
        await bia.click("Game 1")
        await type_on(("playing", 1))
        await bia.pilot.resize_terminal(*SMALL)
        await type_on(("playing", 1))
        await bia.pilot.resize_terminal(80, 24)
        await rui.close()
        await type_on(("playing", 1))
        await server.stop()
        await bia.see("reconnecting")
        bia.press(*prose(chance))
        server = await start_server(port=server.port, quotas=Quotas(chat=None))
        eve, back = await connect(server), await connect(server)
        await back.do("resume", room=rui.room, token=rui.token)
        await bia.see("● connected")
        await type_on(("playing", 1))
        await back.do("resign")
        await type_on(("over", 1))
        await back.do("rematch")
        await type_on(("over", 1))


@pytest.mark.parametrize("text", ["good luck buddy", "gy", "gs", "ok ", "qg", "brb 10 min"])
async def test_prose_outside_the_chat_confirms_nothing(versus, text):
    async with versus() as (bia, rui):
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        bia.press(*text, "escape" if "q" in text else "enter", "t", *"done", "enter")
        await rui.next("chat")
        assert (rui.state["status"], rui.state["ply"]) == ("playing", 1)


async def test_keys_are_read_as_other_keyboards_send_them(versus):
    async with versus() as (bia, rui):
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        bia.type("\uff11\u0662")
        assert (await rui.until(ply=2))["last"] == [1, 2]
        for key in ("G", "\u043f"):
            bia.press(key)
            await bia.see("Resign this game?")
            bia.press("escape")
            await bia.see(gone="Resign this game?")


async def test_with_the_connection_down_nothing_but_a_move_is_kept_for_later(
    versus, server, start_server, connect, monkeypatch
):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    async with versus(clock=600) as (bia, rui):
        await rui.close()
        await bia.see("w claim")
        await server.stop()
        await bia.see("Your time may be running", gone="w claim")
        for keys in (["w"], ["g"], ["q", "down", "enter"]):
            bia.press("m")
            await bia.see("Chat is", gone="not sent")
            bia.press(*keys)
            await bia.see("that was not sent")
        eve = await connect(await start_server(port=server.port))
        await bia.see("● connected", gone="may be running")
        bia.press("t", *"back", "enter")
        await bia.see("Bia: back", "Not delivered: Rui is")
        assert (await eve.do("peek", room=rui.room))["state"]["status"] == "playing"


async def test_a_guest_is_told_that_the_host_has_closed_the_game(terminal):
    hosting = launch(plans.Host(Create(), "127.0.0.1", 0), plans.Profile("Ana"))
    host = await hosting.__aenter__()
    async with terminal(plans.Join(Invite.parse(host.invitation.line))) as bia:
        await bia.see("Waiting for Ana")
        await hosting.__aexit__(None, None, None)
        await bia.see("The host has closed the game. It goes on when they resume it.")
        assert "claim" not in bia.text


async def test_a_win_shows_the_rating_and_an_offer_is_seen_in_review(terminal, server, connect):
    async with terminal(plans.Quick(Address.parse(server.url))) as bia:
        await bia.see("Waiting for an opponent. 0:0")
        rui = await connect(server)
        await rui.do("quick", name="Rui", secret="r" * 22)
        for ply, (row, col) in enumerate(X_WINS):
            if ply % 2:
                await rui.do("move", row=row, col=col)
                await bia.see(f"played {row} {col}")
            else:
                await bia.see("Your turn")
                bia.type(f"{row}{col}")
                await rui.until(ply=ply + 1)
        await bia.see("You win!", "Your rating: 1516 (+16).", "━━━")
        bia.press("v")
        await bia.see("Start")
        for number in range(20):
            await rui.do("chat", text=f"line {number}")
        await rui.do("rematch")
        await bia.see("Start", "Rui wants a rematch. Press r to accept.")
        bia.press("r")
        await bia.see("Game 2", "line 19")


async def test_moves_do_not_push_chat_out_and_a_cell_is_never_split(versus):
    async with versus(name="Rui Barbosa Jr", size=9) as (bia, rui):
        await rui.do("chat", text="still here")
        for col in range(4):
            for row in (0, 4):
                await rui.do("move", row=row, col=col)
                await bia.see(f"{row} {col}.", "Your turn")
                bia.type(f"{row + 2}{2 * col}")
                await rui.until(turn="X")
        await bia.see("6 6.", "still here")


async def test_waiting_for_a_quick_match_offers_the_computer(terminal, server):
    async with terminal(plans.Quick(Address.parse(server.url))) as bia:
        await bia.see("b play the computer")
        bia.press("b")
        await bia.see("Medium bot", "Your turn")
        assert "connected" not in bia.text
        assert await server.node.store.queue("classic") == []


async def test_the_computer_can_start_and_is_named_in_the_players_language(terminal):
    use_language("pt")
    async with terminal(plans.Local(Create(bot="easy", mark="O")), name=None) as bia:
        await bia.see("X Robô fácil", "Jogador 2 (O)", "Robô fácil (X) jogou")


async def test_a_game_fits_a_small_pane(versus):
    async with versus(clock=600) as (bia, rui):
        await bia.pilot.resize_terminal(*SMALL)
        await rui.do("chat", text="hello")
        await rui.do("move", row=2, col=2)
        await bia.see("Your turn", "Rui: hello", "▸ X ◂", "q quit", "X Rui 0  O Bia 0")
        bia.press("g", "down", "enter")
        await bia.see("You lose.", "r rematch")
        assert len(re.findall(r"(?m)^ +[012] .*│", bia.text)) == 3
        await bia.pilot.resize_terminal(39, 13)
        await bia.see("--plain")


async def test_a_pasted_message_is_searched_for_its_invite(terminal, server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui")
    async with terminal() as bia:
        bia.press("2")
        await bia.see("Invite", "More options", gone="Server")
        bia.app.post_message(
            events.Paste(f"\nCome and play:\n\n  velha join {server.url}r/{rui.room}\n")
        )
        await bia.see("velha join")
        bia.press("enter")
        await bia.see("Waiting for Rui")


async def test_the_resume_list_says_who_when_and_whose_turn(terminal, server, connect):
    rui = await connect(server)
    await rui.do("create", name="Rui")
    async with launch(plans.Join(Invite(server.listener.address, rui.room)), plans.Profile()):
        pass
    assert seats.free_seats()[0].status == "their_turn"
    await rui.do("move", row=0, col=0)
    async with terminal() as bia:
        bia.press("5")
        await bia.see(rui.room)
        assert re.search(rf"{rui.room} +Rui +your turn +20\d\d-", bia.text)


async def test_a_crash_does_not_end_in_success(terminal):
    async with terminal() as bia:
        await bia.see("Host a game")
        bia.app.call_later(bia.app.panic)
        await asyncio.wait_for(bia.app._task, 20)
    assert bia.app.has_crashed


@pytest.mark.parametrize("word", ["wow", "now", "my", "damn"])
async def test_a_letter_of_a_word_neither_claims_nor_mutes(versus, monkeypatch, word):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    async with versus() as (bia, rui):
        await rui.close()
        await bia.see("w claim")
        bia.press(*word, "up", "enter")
        await bia.see("not your turn")
        assert bia.app.screen._prose._waiting is None
        assert not bia.app.screen._controller.is_muted
        bia.press("w")
        await bia.see("You win!")


async def test_a_second_tap_does_not_play_the_suggested_cell(versus, monkeypatch):
    monkeypatch.setattr(cursor, "DOUBLE_TAP_SECONDS", 3600)
    async with versus() as (bia, rui):
        await rui.do("move", row=1, col=1)
        await bia.see("Your turn")
        bia.press("enter")
        await bia.see("That cell is taken; try 0 1.")
        bia.press("enter", "left", "enter")
        assert (await rui.until(ply=2))["last"] == [0, 0]


async def test_a_second_tap_on_the_cell_just_played_is_not_sent(versus, monkeypatch):
    monkeypatch.setattr(moves, "DOUBLE_TAP_SECONDS", 3600)
    async with versus() as (bia, rui):
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn")
        page, warnings = bia.app.screen, []
        monkeypatch.setattr(page, "warn", warnings.append)
        bia.press("enter", "enter")
        assert (await rui.until(ply=2))["last"] == [1, 1]
        await rui.do("move", row=0, col=1)
        await bia.see("Your turn")
        bia.type("02")
        await rui.until(ply=4)
        assert warnings == []


async def test_no_move_is_played_in_a_window_too_small_to_show_it(versus):
    async with versus() as (bia, rui):
        await rui.do("move", row=1, col=1)
        await bia.pilot.resize_terminal(30, 10)
        await bia.see("too small")
        bia.type("22")
        await bia.pilot.resize_terminal(*SMALL)
        await bia.see("Your turn", "enter play")
        bia.type("00")
        assert (await rui.until(ply=2))["last"] == [0, 0]


async def test_a_small_pane_keeps_the_whole_advice(terminal, server):
    use_language("pt")
    plan = plans.Host(Create(), "127.0.0.1", 0, Address.parse("velha.lan"))
    async with terminal(plan, size=SMALL) as bia:
        await bia.see("--internet")
    async with terminal(plans.Quick(server.listener.address), size=SMALL) as bia:
        await bia.see("b jogar")
