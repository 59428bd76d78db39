"""The full screen in a game that the opponent does not come to."""

from contextlib import asynccontextmanager

import pytest

from tests.support.clock import pass_time
from tests.support.wire import PATIENCE
from velha_client.play import plans
from velha_protocol.addresses import Address
from velha_protocol.invites import Invite
from velha_server.rooms import objections


@pytest.fixture
def alone(terminal, server, connect):
    """Bia joins the room of Rui, who has gone."""

    @asynccontextmanager
    async def open_game():
        rui = await connect(server)
        await rui.do("create", name="Rui")
        await rui.close()
        while server.node.rooms:
            await server.node.beat()
        async with terminal(plans.Join(Invite(Address.parse(server.url), rui.room))) as bia:
            await bia.see("Paused: the game began with a player away.")
            yield bia, rui

    return open_game


async def result_of(server, room):
    result = (await server.node.store.load(room)).game.result
    return result and (result.winner, result.reason)


async def test_the_wait_is_shown_and_then_w_calls_the_game_off(alone, server, monkeypatch):
    for store in ("base", "sqlite"):  # Or a stall counts as downtime, and takes the clock back.
        monkeypatch.setattr(f"velha_server.store.{store}.MAX_GAP_MS", 1000 * PATIENCE)
    async with alone() as (bia, _):
        await bia.see("away, call off in")
        assert "w call" not in bia.text
        bia.press("w")
        await bia.see("Not yet: you may call the game off in")
        await pass_time(server, 60)
        await bia.see("w call off")
        bia.press("w")
        await bia.see("Call this game off, with no winner?")
        bia.press("down", "enter")
        await bia.see("The game was called off, with no winner.")


async def test_a_slowly_typed_w_calls_nothing_off(alone, server, monkeypatch):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    async with alone() as (bia, rui):
        bia.press("w")
        await bia.see("Call this game off, with no winner?")
        assert await result_of(server, rui.room) is None
        bia.press("down", "enter")
        await bia.see("The game was called off, with no winner.")


async def test_quitting_for_good_calls_the_game_off(alone, server, monkeypatch):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    async with alone() as (bia, rui):
        await bia.see("Rui is still away. Press w to call the game off", "w call off")
        bia.press("q")
        await bia.see("Quit, and call the game off")
        bia.press("down", "enter")
        await bia.exited()
    assert await result_of(server, rui.room) == (None, "called_off")


async def test_that_is_no_resignation_if_the_opponent_has_just_come(
    alone, server, connect, monkeypatch
):
    monkeypatch.setattr(objections, "CLAIM_AFTER_MS", 0)
    async with alone() as (bia, rui):
        bia.press("q")
        await bia.see("Quit, and call the game off")
        await (await connect(server)).do("resume", room=rui.room, token=rui.token)
        bia.press("down", "enter")
        await bia.see("Your opponent is here")
        assert await result_of(server, rui.room) is None
