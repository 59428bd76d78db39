"""Totals, games of days, and another device, in the full screen."""

import re
from types import SimpleNamespace

import pytest

from tests.support.clock import DAY, pass_time
from velha_client.play import plans
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite, return_token_in
from velha_protocol.requests import Create


@pytest.mark.parametrize("size", [(80, 24), (40, 14)])
async def test_both_totals_are_in_sight_and_a_low_one_is_marked(terminal, server, connect, size):
    rui = await connect(server)
    await rui.do("create", name="Rui", time=600)
    async with terminal(plans.Join(Invite(Address.parse(server.url), rui.room)), size) as bia:
        await bia.see("Waiting for Rui")
        await pass_time(server, 545)
        await rui.do("move", row=0, col=0)
        await bia.see("Your turn", "!0:")
        assert re.search(r"Rui.*!0:[345]\d[\s\S]*Bia.* (10:00|9:[345]\d)", bia.text)


async def test_the_clocks_stay_in_sight_beside_the_link_for_another_device(versus):
    async with versus(time=600) as (bia, rui):
        bia.press("ctrl+o")
        await rui.do("move", row=0, col=0)
        await bia.see("yours alone", "Your turn.  X ", "  O ")


async def test_a_request_for_a_rematch_by_correspondence_outlasts_quitting(versus):
    async with versus(clock=DAY) as (bia, rui):
        await rui.do("resign")
        await bia.see("r rematch")
        bia.press("r")
        await bia.see("Waiting for Rui to accept")
    await rui.until(lambda state: not state["players"][1]["online"])
    await rui.do("rematch")
    assert rui.state["game"] == 2


async def test_a_game_of_days_is_calm_and_first_in_the_menu(terminal, versus, server, connect):
    async with versus(clock=DAY) as (bia, rui):
        await rui.close()
        await bia.see("1 day a move", "away", "c tell Rui")
        bia.press("t", *"hi", "enter", "escape", "c")
        await bia.see("Bia: hi", "Copied a line to send to Rui.")
        assert bia.app.clipboard.endswith(f"/r/{rui.room}")
        assert not re.search("offline|claim|Not delivered", bia.text)
    back = await connect(server)
    await back.do("resume", room=rui.room, token=rui.token)
    await back.do("move", row=0, col=0)
    await pass_time(server, 3.5 * 60 * 60)
    async with terminal() as bia:
        await bia.see("x  Your move against Rui, 20 h left")
        bia.press("enter")
        await bia.see("Your turn, Bia", "Bia: hi")


async def test_a_host_whose_seat_goes_to_another_device_keeps_serving(terminal, connect):
    async with terminal(plans.Host(Create(clock=DAY), "127.0.0.1", 0)) as bia:
        await bia.see("velha join", "Your guest can move only while", "serve`")
        bia.press("ctrl+o")
        await bia.see("This link is yours alone", "The game runs here", "▄▄▄▄▄")
        invite, token = Invite.parse(bia.text), return_token_in(bia.text)
        hosted = SimpleNamespace(url=invite.server.websocket_url)
        phone, rui = await connect(hosted), await connect(hosted)
        assert (await phone.do("resume", room=invite.code, token=token))["seat"] == 0
        await bia.see("continues on another device", "open until it is over")
        bia.press("escape")  # As one does, to close the link.
        await rui.do("join", room=invite.code)
        await phone.do("move", row=0, col=0)


async def test_the_menu_asks_before_a_link_takes_a_seat(terminal, server, pair):
    ana, _ = await pair(server)
    async with terminal() as bia:
        bia.press("2")
        await bia.see("Invite")
        bia.type(f"{server.url}r/{ana.room}#{ana.token}")
        bia.press("enter")
        await bia.see("go on only if it is yours")
        await ana.do("move", row=0, col=0)
        bia.press("down", "enter")
        await bia.see("Ana (X) played 0 0", "Waiting for Rui")
