"""A review keeps its place through a reload, Back, a link and a restart."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.support.clock import DAY, pass_time
from tests.support.wire import X_WINS, play
from tests.web.pages import (
    IN_BROWSER,
    button,
    click,
    close_as_host,
    go_home,
    home_of,
    move,
    rows,
    shows,
    stored,
)
from velha_protocol.proofs import digest
from velha_server.admin import commands

pytestmark = IN_BROWSER
OTHER_BROWSER = {"color_scheme": "dark"}  # It has storage of its own.


@pytest.fixture
def reviewing(against_ana):
    """Rui loses to Ana, opens the review from the room, and steps on to move 3."""

    async def open_review(home=None, is_analysed=True):
        ana, page = await against_ana(home)
        for ply, (row, col) in enumerate(X_WINS):
            await (move(page, row, col) if ply % 2 else ana.do("move", row=row, col=col))
        await click(button(page, "Review"))
        if is_analysed:
            await shows(page, review_summary="Move 2 decided the game.")
            await click(button(page, "Next"))
        await shows(page, review_step="Move 3:" if is_analysed else "Move 5:")
        return ana, page

    return open_review


async def test_a_reload_keeps_the_place_the_seat_and_the_offer(proxy, reviewing):
    ana, page = await reviewing(proxy.home)
    assert page.url == f"{proxy.home}r/{ana.room}?review=1&move=3"
    await page.reload()
    await shows(page, review_step="Move 3:")
    await ana.do("rematch")
    await shows(page, review_offer="Ana wants a rematch.")
    await click(button(page, "Close"))
    await expect(page).to_have_url(f"{proxy.home}r/{ana.room}")
    await click(button(page, "Accept the rematch"))
    await move(page, 1, 1)


async def test_a_reload_keeps_the_place_inside_a_proof(server, visit):
    page = await visit(f"{home_of(server)}?size=3&line=3&moves=11+01+00&move=2&step=2")
    await shows(page, review_step="How X wins (2/5)")
    await click(button(page, "Next"))
    await shows(page, review_step="How X wins (3/5)")
    await page.reload()
    await shows(page, review_step="How X wins (3/5)")
    await click(button(page, "Back to the game"))
    await expect(page).to_have_url(f"{home_of(server)}?size=3&line=3&moves=11+01+00&move=2")


async def test_back_closes_it_and_forward_opens_it_with_the_room_undisturbed(reviewing):
    ana, page = await reviewing()
    await ana.do("chat", text="good game")
    await page.go_back()
    await expect(page.locator("#review")).to_be_hidden()
    await shows(page, lines="good game")
    await page.go_forward()
    await shows(page, review_step="Move 3:")
    await page.go_back()
    await shows(page, lines="good game")  # Entering the room again would have emptied the chat.


async def test_one_from_the_home_screen_reloads_without_entering_the_room(server, reviewing):
    ana, page = await reviewing()
    await page.go_back()
    await go_home(page)
    await click(rows(page, "history").get_by_role("button", name="Review"))
    await shows(page, review_step="Move 2:")
    await page.reload()
    await shows(page, review_step="Move 2:")
    await click(button(page, "Close"))
    await expect(page).to_have_url(home_of(server))
    await shows(page, history="Ana")
    assert not (await ana.do("peek", room=ana.room))["state"]["players"][1]["online"]


async def test_a_link_opens_for_a_stranger_after_the_room_has_expired(server, pair, visit):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    for player in (ana, rui):
        await player.do("leave")
    await pass_time(server, 8 * DAY)
    assert await ana.refusal("peek", room=ana.room) == "no_such_room"
    page = await visit(f"{home_of(server)}r/{ana.room}?review=1&move=99")
    await shows(page, review_title="Ana (X) × Rui (O)", review_step="Move 5:")
    assert not await stored(page, "seats")
    await click(button(page, "Close"))
    await expect(page).to_have_url(home_of(server))


async def test_a_link_in_another_tab_leaves_the_seat_where_it_is(reviewing, visit):
    ana, page = await reviewing()
    await shows(await visit(page.url), review_step="Move 3:")
    await ana.do("rematch")
    await shows(page, review_offer="Ana wants a rematch.")


@pytest.mark.parametrize(
    ("address", "why"),
    [
        ("r/K7M2QX?review=1", "The server has no such finished game."),
        ("r/K7M2QX?review=one", "That cannot be read as a game."),
        ("?size=12&moves=00", "That cannot be read as a game."),
        (f"?moves={'0' * 1500}", "That cannot be read as a game."),
        ("?moves=00+00", "Move 2, 00, is in a cell that is taken."),
    ],
    ids=["unknown", "game", "size", "long", "illegal"],
)
async def test_a_bad_link_says_why(server, visit, address, why):
    await shows(await visit(f"{home_of(server)}{address}"), review_summary=why)


async def test_the_analysis_goes_on_after_a_restart(server, start_server, pair, visit):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    server.node.computer.verdict = lambda *_: asyncio.Event().wait()
    page = await visit(f"{home_of(server)}r/{ana.room}?review=1")
    await shows(page, review_summary="Analysing: 0 of 5 moves.")
    await server.stop()
    await shows(page, review_summary="Waiting for the server…")
    await start_server(port=server.port)
    await shows(page, review_summary="Move 2 decided the game.", review_step="Move 2:")


async def test_an_analysis_outlasts_a_host_who_quits(server, proxy, reviewing):
    _, page = await reviewing(proxy.home)
    proxy.is_down = True
    close_as_host(server)
    await expect(button(page, "Play from here")).to_be_disabled()
    await page.go_back()
    await click(button(page, "Review"))
    await click(button(page, "How X wins"))
    await shows(page, review_summary="Move 2 decided the game.", review_step="How X wins (1/5)")


async def test_a_ban_closes_the_review_and_says_why(server, reviewing):
    ana, page = await reviewing()
    await commands.ban(server.node.store, digest(await stored(page, "secret")), None, None, False)
    await server.moderator.check()
    await shows(page, reason="The host has banned you")
    await expect(page).to_have_url(f"{home_of(server)}r/{ana.room}")


async def test_a_seat_that_moves_during_a_review_is_not_taken_back(server, reviewing, visit):
    ana, page = await reviewing()
    (seat,) = await stored(page, "seats")
    other = await visit(f"{home_of(server)}r/{ana.room}#{seat['token']}", **OTHER_BROWSER)
    await click(button(other, "Return as Rui"))
    await shows(page, reason="This seat was opened somewhere else")
    await expect(page).to_have_url(f"{home_of(server)}r/{ana.room}")
    await ana.do("rematch")
    await shows(other, offer="Ana wants a rematch.")


async def test_forward_opens_no_review_over_a_game_in_play(server, reviewing):
    ana, page = await reviewing()
    await page.go_back()
    await ana.do("rematch")
    await click(button(page, "Accept the rematch"))
    await shows(page, status="Your turn.")
    await page.go_forward()
    await expect(page).to_have_url(f"{home_of(server)}r/{ana.room}")
    await move(page, 1, 1)


async def test_a_review_says_that_a_host_who_has_quit_cannot_analyse(server, proxy, reviewing):
    server.node.computer.verdict = lambda *_: asyncio.Event().wait()
    _, page = await reviewing(proxy.home, is_analysed=False)
    proxy.is_down = True
    close_as_host(server)
    await shows(page, review_summary="Its host has quit, so it is not analysed.")
