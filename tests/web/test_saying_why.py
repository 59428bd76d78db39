"""The page words what the server says, in the visitor's language and time zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.async_api import expect

from tests.support.clock import as_if_restarted
from tests.web.pages import IN_BROWSER, button, click, shows, stored
from velha_protocol.proofs import digest
from velha_server.admin import commands

pytestmark = IN_BROWSER


async def test_a_ban_is_told_with_its_end_in_local_time(server, against_ana):
    _, page = await against_ana(device={"timezone_id": "Asia/Kathmandu"})
    player = digest(await stored(page, "secret"))
    ban = await commands.ban(server.node.store, player, None, 3600, False)
    await shows(page, reason="The host has banned you from this server until")
    await click(page.get_by_role("button", name="Português"))
    end = datetime.fromtimestamp(ban.until, ZoneInfo("Asia/Kathmandu"))
    await shows(page, reason="O administrador baniu você deste servidor até")
    await shows(page, reason=f"{end:%H:%M}.")
    await page.reload()
    await shows(page, reason="Um banimento tirou o seu lugar nesta sala.")


async def test_an_erased_player_is_told_and_offered_no_rematch(server, against_ana):
    ana, page = await against_ana()
    await ana.do("erase", secret=await stored(page, "secret"))
    await shows(page, remark="Your name, rating and seats were erased from this server.")
    await expect(button(page, "Rematch")).to_be_hidden()
    assert await stored(page, "seats") == []


async def test_a_room_that_was_closed_during_an_outage_says_so(server, proxy, against_ana):
    ana, page = await against_ana(proxy.home)
    proxy.is_down = True
    proxy.cut()
    await ana.until(lambda state: not state["players"][1]["online"])
    await commands.close(server.node.store, ana.room)
    await ana.until(status="over")
    proxy.is_down = False
    await shows(page, reason="The server's host has closed this room.")


async def test_a_pause_is_told_with_its_cause(server, against_ana):
    ana, page = await against_ana(clock=300)
    await as_if_restarted(server, ana.room)
    await shows(page, absence="Paused: the host's server was stopped.")


async def test_a_player_who_was_erased_while_away_is_told_at_the_invite(server, against_ana):
    ana, page = await against_ana()
    secret, invite = await stored(page, "secret"), page.url
    await page.goto("about:blank")
    await ana.do("erase", secret=secret)
    await page.goto(invite)
    await shows(page, reason="Your name, rating and seats were erased from this server.")
