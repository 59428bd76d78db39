"""The review, playing from it, and climbing the levels."""

from tests.support.wire import X_WINS
from velha_client.play import lines, plans, progress
from velha_client.play.analysis import Study
from velha_client.storage import history
from velha_game import engine
from velha_game.values import make_rules
from velha_protocol.requests import Create

CLASSIC = make_rules()
LINE = "02 10 20 11 01 12"


async def test_a_review_opens_on_what_decided_the_game_and_plays_on_from_there(terminal):
    history.save(lines.review_of(CLASSIC, LINE))
    async with terminal() as bia:
        bia.press("6")
        await bia.see("O won")
        bia.press("enter")
        await bia.see("Move 5 decided the game.", "Move 5: X did not block O's line.")
        bia.press("c")
        await bia.see("Copied")
        assert bia.app.clipboard == LINE
        bia.press("m", "m")
        await bia.see("Move 3: X had a forced win.")
        bia.press("w")
        await bia.see("How X could have won", "1 of 5: X plays")
        bia.press(*["right"] * 9)
        await bia.see("5 of 5: X plays")
        bia.press("escape", "p")
        await bia.see("practice", "Medium bot", "Your turn, Bia (X).")


async def test_practice_after_a_resumed_game_keeps_the_name_and_tells_the_way_back(
    versus, terminal
):
    async with versus() as (bia, rui):
        bia.press("q", "q")
        await bia.exited()
    await rui.do("move", row=0, col=0)
    async with terminal(plans.Resume(), name=None) as bia:
        await bia.see("Your turn, Bia")
        await rui.do("resign")
        await bia.see("v review")
        bia.press("v")
        await bia.see("p play from here")
        bia.press("p")
        await bia.see("Quit this room")
        bia.press("down", "enter")
        await bia.see("practice", "Your turn, Bia (X).")
        bia.press("q", "q")
        await bia.exited()
    again, resume = bia.app.farewell.splitlines()
    assert ("`velha again` plays Rui" in again, "`velha resume`" in resume) == (True, True)


async def test_a_review_stops_offering_a_rematch_with_someone_who_has_left(versus):
    async with versus() as (bia, rui):
        await rui.do("move", row=0, col=0)
        await rui.do("resign")
        await bia.see("v review")
        bia.press("v")
        await bia.see("No move decided this game.", "r rematch")
        await rui.do("leave")
        await bia.see("No move decided this game.", gone="r rematch")


async def test_an_analysis_is_done_once_and_a_damaged_one_again(home):
    async def searches():
        study, done = Study(lines.review_of(CLASSIC, LINE)), []
        await study.analyse(lambda: done.append(1))
        assert study.findings.decider == 5
        return len(done)

    assert (await searches(), await searches()) == (6, 0)
    next((home / "analyses").iterdir()).write_text("[{")
    assert await searches() == 6


async def test_a_win_offers_the_next_level_and_the_menu_remembers_it(terminal, monkeypatch):
    def second_row(level, game, seed):
        yield
        return next(cell for cell in game.legal_moves if cell >= 3)

    monkeypatch.setattr(engine, "play", second_row)
    async with terminal(plans.Local(Create(bot="2"))) as bia:
        for number, (row, col) in enumerate(X_WINS[::2]):
            await bia.see("Your turn", f"played 1 {number - 1}" if number else "")
            bia.type(f"{row}{col}")
        await bia.see("You win!", "Press x to try level 3.")
        assert progress.level_for(CLASSIC) == "3"
        bia.press("x")
        await bia.see("Level 3 bot", "Game 2")
    async with terminal() as bia:
        bia.press("3")
        await bia.see("◂ 3 ▸")
        bia.press("down", "down", "right")
        await bia.see("Ultimate", "◂ 1 (easy) ▸")
