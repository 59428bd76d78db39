"""A return link waits for a tap, and a seat is kept until the server says that it is gone."""

import pytest
from playwright.async_api import expect

from tests.support.clock import pass_time
from tests.web.conftest import async_fixture
from tests.web.pages import (
    IN_BROWSER,
    POLL_MS,
    button,
    click,
    close_as_host,
    enter_code,
    go_home,
    home_of,
    move,
    shows,
    store,
    stored,
    take_seat,
)

pytestmark = IN_BROWSER
RETURN_TOKEN = "0123456789abcdef01234567"
OTHER_BROWSER = {"locale": "en-GB"}  # Tabs share storage only if their options are the same.
OFFER = "This link gives Rui their seat back."


def is_rui_away(state):
    return not state["players"][1]["online"]


@async_fixture
async def away(server, against_ana):
    """Rui's tab has left a game with Ana. Gives Ana, that tab, and the invite."""
    ana, page = await against_ana(clock=300)
    invite = page.url
    await page.goto("about:blank")
    await ana.until(is_rui_away)
    await server.give_return_token(ana.room, 1, RETURN_TOKEN)
    return ana, page, invite


@async_fixture
async def finished(proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    await ana.do("resign")
    await shows(page, status="Ana resigned.")
    return ana, page


async def test_loading_a_return_link_takes_nothing(away, visit):
    ana, rui, invite = away
    before = await ana.do("peek", room=ana.room)
    preview = await visit(f"{invite}#{RETURN_TOKEN}", **OTHER_BROWSER)
    await shows(preview, invited=OFFER)
    await preview.clock.run_for(POLL_MS)
    await preview.reload()
    await shows(preview, invited=OFFER)
    assert (await ana.do("peek", room=ana.room))["state"]["seq"] == before["state"]["seq"]
    assert await stored(preview, "seats") is None

    await rui.goto(invite)
    await shows(rui, status="Waiting for Ana.")


async def test_a_return_link_leaves_the_browsers_own_seat_alone(away):
    ana, rui, invite = away
    await rui.goto(f"{invite}#{RETURN_TOKEN}")
    await shows(rui, invited=OFFER)
    await expect(rui.locator("#own-seats button")).to_have_text(["Return as Rui"])
    assert is_rui_away((await ana.do("peek", room=ana.room))["state"])
    [seat] = await stored(rui, "seats")
    assert (await ana.do("peek", room=ana.room, token=seat["token"]))["seat"] == 1


@pytest.mark.parametrize("way", ["opened", "pasted"])
async def test_a_tap_takes_the_seat_and_the_token_out_of_the_address(server, away, visit, way):
    ana, _, invite = away
    link = f"{invite}#{RETURN_TOKEN}"
    page = await visit(link if way == "opened" else home_of(server), **OTHER_BROWSER)
    if way == "pasted":
        await enter_code(page, link)
    await click(button(page, "Return as Rui"))
    await ana.do("move", row=0, col=0)
    await move(page, 1, 1)
    assert page.url == invite
    await page.reload()
    await shows(page, status="Waiting for Ana.")


async def test_a_return_link_leaves_no_dead_seat_in_the_browser_that_had_it(away, visit):
    _, rui, invite = away
    await rui.goto(f"{invite}#{RETURN_TOKEN}")
    await button(rui, "Return as Rui").click()
    await shows(rui, status="Waiting for Ana.")
    assert [seat["token"] for seat in await stored(rui, "seats")] == [RETURN_TOKEN]


async def test_the_phone_that_a_return_link_replaces_is_told_the_way_back(away, visit):
    _, rui, invite = away
    await rui.goto(invite)
    await shows(rui, status="Waiting for Ana.")
    other = await visit(f"{invite}#{RETURN_TOKEN}", **OTHER_BROWSER)
    await button(other, "Return as Rui").click()
    await shows(rui, advice="ask the host for the link that gives it back")
    await expect(button(rui, "Continue here")).to_be_hidden()


async def test_a_return_link_that_holds_no_seat_is_a_plain_invite(away, visit):
    _, rui, invite = away
    link = f"{invite}#{'f' * 24}"
    await shows(await visit(link, **OTHER_BROWSER), invited="That room is full")
    await rui.goto(link)
    await shows(rui, status="Waiting for Ana.")


async def test_after_a_game_leave_needs_a_connection(proxy, finished):
    ana, page = finished
    proxy.go_down()
    await shows(page, trouble="Connection lost")
    await click(button(page, "Leave"))
    await shows(page, notice="There is no connection, so that was not sent.")
    assert len(await stored(page, "seats")) == 1

    proxy.is_down = False
    await expect(page.locator("#trouble")).to_be_empty()
    await click(button(page, "Leave"))
    await click(button(page, "Leave for good"))
    await ana.until(lambda state: state["players"][1]["left"])
    await shows(page, history="won")
    assert await stored(page, "seats") == []


async def test_a_leave_that_never_arrives_keeps_the_seat(proxy, finished):
    ana, page = finished
    await click(button(page, "Leave"))
    await page.evaluate("WebSocket.prototype.send = () => (window.wasSent = true)")
    await click(button(page, "Leave for good"))
    await page.wait_for_function("() => window.wasSent")
    proxy.go_down()
    await shows(page, notice="The connection dropped, and that may not have arrived.")
    proxy.is_down = False
    await page.reload()
    await ana.do("rematch")
    await click(button(page, "Accept the rematch"))
    await ana.until(game=2)


async def test_leaving_a_room_that_its_host_has_closed_keeps_the_seat(server, proxy, finished):
    _, page = finished
    invite = page.url
    proxy.is_down = True
    close_as_host(server)
    await shows(page, trouble="This link brings you back, with the score.")
    await click(button(page, "Leave"))
    await shows(page, advice="Your seat is kept, with the score.")

    proxy.is_down = False
    await page.goto(invite)
    await shows(page, status="You win!")


async def test_later_games_never_erase_a_room_that_a_friend_may_come_back_to(finished):
    _, page = finished
    invite = page.url
    await go_home(page)
    others = [{"room": "222222", "token": f"{n:022}", "isUnfinished": False} for n in range(20)]
    await store(page, seats=[*others, *await stored(page, "seats")])
    await click(button(page, "Play a friend"))
    await shows(page, status="Waiting for an opponent")
    await page.goto(invite)
    await shows(page, status="You win!")


async def test_a_join_whose_answer_is_lost_outlasts_another_game_of_the_hosts(
    server, start_server, proxy, connect, visit, tmp_path
):
    ana = await connect(server)
    await ana.do("create", name="Ana")
    page = await visit(f"{proxy.home}r/{ana.room}")
    await shows(page, invited="Ana invites you")
    proxy.is_deaf = True
    await take_seat(page, "Rui")
    await ana.until(status="playing")
    await server.stop()
    other = await start_server(port=server.port, data=tmp_path / "other", is_hosted=True)
    proxy.cut()
    await shows(page, reason="The host has another game open")
    await other.stop()
    await start_server(port=server.port)
    await shows(page, status="Waiting for Ana.")


@pytest.mark.parametrize("way", ["invite", "home"])
@pytest.mark.parametrize("then", ["rematch", "leave"])
async def test_a_guest_who_was_away_at_the_end_is_shown_the_result(server, away, way, then):
    ana, rui, invite = away
    await pass_time(server, 61)
    await ana.do("claim")
    await ana.do(then)
    await rui.goto(invite if way == "invite" else home_of(server))
    await shows(rui, bar="You lose: you did not come back.")
