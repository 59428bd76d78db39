"""A paused game that the opponent does not come to."""

from playwright.async_api import expect

from tests.support.clock import pass_time
from tests.web.conftest import async_fixture
from tests.web.pages import (
    IN_BROWSER,
    button,
    click,
    give_name,
    home_of,
    move,
    phone,
    rows,
    shows,
    stored,
    take_seat,
)

pytestmark = IN_BROWSER
CALLED_OFF = "The game was called off, with no winner."


@async_fixture
async def alone(server, connect, visit):
    """Rui takes the seat in the room of Ana, who has gone."""
    ana = await connect(server)
    await ana.do("create", name="Ana")
    await ana.close()
    page = await visit(f"{home_of(server)}r/{ana.room}", **phone(320, 568))
    await shows(page, invited_to="Ana is offline just now.")
    await take_seat(page, "Rui")
    await shows(page, absence="Paused: the game began with a player away.")
    return ana, page


async def wait_a_minute(server, page):
    await pass_time(server, 60)
    await page.clock.fast_forward(60_000)
    await expect(button(page, "Call off the game")).to_be_enabled()


async def test_after_a_minute_the_game_is_called_off(server, alone):
    _, page = alone
    await shows(page, claim="Call off the game in")
    await expect(page.locator("#claim")).to_be_disabled()
    await expect(page.locator("#claim")).to_be_in_viewport(ratio=0.5)
    await wait_a_minute(server, page)
    await click(button(page, "Call off the game"))
    await shows(page, status=CALLED_OFF)
    await expect(page.locator("#claim")).to_be_hidden()
    await expect(page.locator(".wins")).to_have_text(["0", "0"])

    await page.goto(home_of(server))
    await shows(page, history="called off")
    await click(rows(page, "history").get_by_role("button", name="Review"))
    await shows(page, review_step=CALLED_OFF)


async def test_before_the_minute_is_up_leaving_loses_and_says_so(alone):
    _, page = alone
    await click(button(page, "Leave"))
    await shows(
        page, question="Leave now, and lose this game? Within a minute you can call it off."
    )
    await click(button(page, "Give up"))
    await shows(page, history="lost")


async def test_after_it_leaving_calls_the_game_off(server, alone):
    _, page = alone
    await click(button(page, "Leave"))
    await wait_a_minute(server, page)
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await click(button(page, "Leave"))
    await shows(page, question="Call off this game, with no winner, and give up the room?")
    await click(button(page, "Call it off"))
    await shows(page, history="called off")
    assert await stored(page, "seats") == []


async def test_only_the_server_says_when_the_minute_is_up(server, alone):
    ana, page = alone
    await page.clock.fast_forward(60_000)
    await expect(button(page, "Call off the game in 1 s")).to_be_disabled()
    await click(button(page, "Leave"))
    await shows(page, question="Leave now, and lose this game?")
    await pass_time(server, 60)
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await expect(button(page, "Call off the game")).to_be_enabled()
    assert (await server.node.store.load(ana.room)).status == "playing"


async def test_the_opponents_return_takes_the_offer_back(server, connect, alone):
    ana, page = alone
    await wait_a_minute(server, page)
    await click(button(page, "Leave"))
    await shows(page, question="Call off this game")
    await (await connect(server)).do("resume", room=ana.room, token=ana.token)
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await expect(page.locator("#claim")).to_be_hidden()
    await click(button(page, "Leave"))
    await shows(page, question="Leave, and lose this game?")


async def test_a_rated_game_is_called_off_after_a_restart(server, start_server, connect, visit):
    page, eva = await visit(home_of(server)), await connect(server)
    await eva.do("quick", name="Eva", secret="e" * 22)
    await give_name(page, "Rui")
    await click(button(page, "Quick match"))
    await eva.until(status="playing")
    await eva.do("move", row=0, col=0)
    await move(page, 1, 1)
    await server.stop()
    restarted = await start_server(port=server.port)
    await shows(page, absence="Paused: the server was restarted.")
    await wait_a_minute(restarted, page)
    await click(button(page, "Call off the game"))
    await shows(page, status=CALLED_OFF, remark="Your rating is unchanged.")
