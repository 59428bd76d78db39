"""A tournament in the full screen."""

from types import SimpleNamespace

from tests.support.tournaments import Hall
from velha_client.play import plans, tournament
from velha_game.values import make_rules
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite


async def test_an_organiser_runs_it_with_the_keys(terminal, connect):
    plan = plans.Organise(plans.Host(host="127.0.0.1", port=0), make_rules(clock=30), 30)
    async with terminal(plan) as organiser:
        await organiser.see("For the projector", "▄▄▄▄▄", "0 players")
        invite = Invite.parse(organiser.text)
        hall = Hall(SimpleNamespace(url=invite.server.websocket_url), connect)
        hall.code = invite.code
        organiser.press("s")
        await organiser.see("needs two players")
        _, troll, _ = [await hall.enter(name) for name in ("Ana", "[red]Troll", "Rui")]
        await organiser.see("Rui, [red]Troll, Ana")
        organiser.press("i", "down", "down", "x")
        await organiser.see("Remove [red]Troll?")
        organiser.press("down", "enter")
        assert (await troll.next("error"))["reason"] == "organiser"
        organiser.press("s")
        await organiser.see(" left.", gone="Troll")
        organiser.press("q")
        await organiser.see("paused for everyone")
        organiser.press("escape", "e", "down", "enter")
        await organiser.see("The tournament has ended.")


async def test_a_player_goes_from_the_table_to_each_game_and_back(
    terminal, server, connect, monkeypatch
):
    monkeypatch.setattr(tournament, "RESULT_SECONDS", 0)
    hall = Hall(server, connect)
    (rui,) = await hall.open("Rui")
    async with terminal(plans.Join(Invite(Address.parse(server.url), hall.code, True))) as bia:
        await bia.see("2 players are waiting")
        await hall.organiser.do("start")
        await bia.see("Get ready: you are O against Rui.")
        await hall.begin_games(rui)
        await bia.see("Waiting for Rui (X)")
        await rui.do("rest")
        await rui.do("resign")
        await bia.see("You beat Rui. You are 1st of 2.", "Finding you")
        bia.press("b")
        await bia.see("You are on a break.")
        await rui.do("ready")
        bia.press("b")
        await bia.see("Get ready: you are X")
        await hall.begin_games(rui)
        await bia.see("Your turn, Bia (X)")
        bia.press("1", "1")
        assert (await rui.until(ply=1))["last"] == [1, 1]
