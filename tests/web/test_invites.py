"""Opening, pasting and passing on an invite."""

import json
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.support.clock import DAY, pass_time
from tests.web.pages import (
    IN_BROWSER,
    POLL_MS,
    button,
    click,
    enter_code,
    home_of,
    shows,
    take_seat,
)
from velha_net.serving.ratelimit import Rate
from velha_protocol.addresses import Address
from velha_server.hub.quotas import Quotas

pytestmark = IN_BROWSER
CASES = json.loads((Path(__file__).parents[1] / "protocol/invites.json").read_text("utf-8"))


@pytest.fixture
def invite(server, connect):
    async def open_room(**room):
        ana = await connect(server)
        await ana.do("create", name="Ana", **room)
        return ana, f"{home_of(server)}r/{ana.room}"

    return open_room


async def leads_home(page):
    await click(page.get_by_role("link", name="Back to the start"))
    await expect(button(page, "Play a friend")).to_be_visible()


async def test_the_page_reads_invites_as_the_terminal_does(server, visit):
    page = await visit(home_of(server))
    found = await page.evaluate(
        """async texts => {
            const { findInvite, returnTokenIn } = await import("/static/invites.js");
            return texts.map(text => ({ text, ...findInvite(text), token: returnTokenIn(text) }));
        }""",
        [case["text"] for case in CASES],
    )
    assert found == [{"token": None, **case} for case in CASES]


async def test_an_invite_says_who_invites_and_to_what_and_takes_no_seat(
    server, invite, connect, visit
):
    ana, url = await invite(size=5, clock=60)
    page = await visit(url)
    await shows(page, invited="Ana invites you", invited_to="5×5, 4 in a row, 1 min a move")
    await (await connect(server)).do("join", name="Rui", room=ana.room)

    await take_seat(page, "Eva")
    await shows(page, invited="That room is full", invited_to="Ana × Rui")
    await expect(button(page, "Take the seat")).to_be_hidden()
    await click(button(page, "Watch"))
    await shows(page, status="Waiting for Ana.")


async def test_a_wrong_code_gets_a_lasting_reason_and_another_try(server, invite, visit):
    ana, _ = await invite()
    page = await visit(f"{home_of(server)}r/ZZZZZZ")
    await shows(page, reason="There is no such room here.")
    await page.clock.run_for(10_000)
    await shows(page, reason="There is no such room here.")
    await expect(button(page, "Take the seat")).to_be_hidden()
    await enter_code(page, ana.room.lower())
    await shows(page, invited="Ana invites you")


async def test_an_expired_room_says_so(server, invite, visit):
    ana, url = await invite()
    await ana.do("leave")
    await pass_time(server, 8 * DAY)
    page = await visit(url)
    await shows(page, advice="A room expires after a week")
    await leads_home(page)


async def test_an_invite_notices_that_its_sender_has_left(invite, visit):
    ana, url = await invite()
    page = await visit(url)
    await shows(page, invited="Ana invites you")
    await ana.do("leave")
    await page.clock.run_for(POLL_MS)
    await shows(page, reason="Ana has left, so this invite no longer works.")
    await leads_home(page)


async def test_looking_a_room_up_is_under_the_limit_on_guesses(start_server, visit):
    server = await start_server(quotas=Quotas(guesses=Rate("guesses", burst=1, per_second=0.01)))
    page = await visit(f"{home_of(server)}r/ZZZZZZ")
    await shows(page, reason="There is no such room here.")
    await enter_code(page, "YYYYYY")
    await shows(page, reason="That is too fast")


async def test_unknown_pages_lead_home_even_under_a_prefix(invite, proxy, visit):
    ana, _ = await invite()
    for path in ("rooms", "some/other/page"):
        page = await visit(proxy.home + path)
        await shows(page, reason="There is no such page here.")
    await leads_home(page)
    assert page.url == proxy.home

    await page.goto(proxy.home + ana.room)
    await click(button(page, "Join"))
    await shows(page, invited="Ana invites you")


async def test_punctuation_around_a_link_does_not_matter(server, invite, visit):
    _, url = await invite()
    page = await visit(home_of(server))
    await enter_code(page, "hello there")
    await shows(page, join="That is not an invite.")
    await enter_code(page, f"{url} {home_of(server)}r/ABCDEF")
    await shows(page, join="more than one invite")
    await enter_code(page, f"<{url}>")
    await shows(page, invited="Ana invites you")
    for tail in (".", ")", "/).", "%E2%80%8B"):
        await page.goto(url + tail)
        await shows(page, invited="Ana invites you")
        assert page.url == url


async def test_an_invite_for_another_server_offers_to_go_there(
    server, start_server, connect, visit, tmp_path
):
    other = await start_server(data=tmp_path / "other")
    ana = await connect(other)
    await ana.do("create", name="Ana")
    page = await visit(home_of(server))
    await enter_code(page, f"{home_of(other)}r/{ana.room}")
    await shows(page, reason="That invite is for another server.")
    await click(button(page, "Open it there"))
    await shows(page, invited="Ana invites you")


async def test_a_watcher_can_sit_down_but_not_in_a_quick_match(server, invite, connect, visit):
    ana, url = await invite()
    page = await visit(f"{url}?watch")
    await click(page.locator("#sit-down"))
    await take_seat(page, "Rui")
    assert (await ana.until(status="playing", watchers=0))["players"][1]["name"] == "Rui"

    eva = await connect(server)
    await eva.do("quick")
    await page.goto(f"{home_of(server)}r/{eva.room}")
    await shows(page, reason="That room is a quick match")


async def test_a_refusal_that_the_page_does_not_know_shows_the_servers_words(invite, visit):
    _, url = await invite()
    page = await visit("about:blank")

    def refuse_joining(route):
        server = route.connect_to_server()

        def answer(message):
            if (request := json.loads(message))["type"] != "join":
                return server.send(message)
            refusal = {"type": "error", "code": "brand_new", "message": "Not from <b>there</b>."}
            return route.send(json.dumps({**refusal, "id": request["id"]}))

        route.on_message(answer)

    await page.route_web_socket(re.compile("."), refuse_joining)
    await page.goto(url)
    await take_seat(page, "Rui")
    await shows(page, reason="Not from <b>there</b>.")


async def test_on_plain_http_the_link_is_copied_and_sharing_is_not_offered(server, visit):
    page = await visit(home_of(server))
    assert not await page.evaluate("isSecureContext")
    await click(button(page, "Play a friend"))
    await click(button(page, "Copy the link"))
    await shows(page, notice="Link copied.")
    await expect(button(page, "Share")).to_be_hidden()
    url = page.url

    await page.go_back()
    await page.locator("#code").press("ControlOrMeta+V")
    await expect(page.locator("#code")).to_have_value(url)


async def test_the_servers_public_invite_is_shared_and_a_failed_copy_says_so(start_server, visit):
    server = await start_server(public_url=Address.parse("https://velha.example/play"))
    script = """navigator.share = async data => { window.shared = data };
                document.execCommand = () => false"""
    page = await visit(home_of(server), script)
    await click(button(page, "Play a friend"))
    await click(button(page, "Share"))
    assert await page.evaluate("shared") == {
        "text": "Play tic-tac-toe with me. It opens in any browser, with nothing to install.",
        "url": f"https://velha.example/play/r/{page.url[-6:]}",
    }
    await click(button(page, "Copy the link"))
    await shows(page, notice="The link is selected")
