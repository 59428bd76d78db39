"""What a review teaches: its summary, its moments, their proofs, and playing on from one."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.support.wire import DRAW, X_WINS, play
from tests.web.pages import (
    IN_BROWSER,
    button,
    cell,
    click,
    home_of,
    move,
    phone,
    read_rules,
    shows,
    stored,
)
from velha_common.workers import WorkerFailure
from velha_game.notation import write

pytestmark = IN_BROWSER
# O errs at move 2, then each misses a win, at moves 5 and 6.
THREE_MISTAKES = "00 10 01 11 22 21 02"


def pasted(server, moves, game="size=3&line=3"):
    return f"{home_of(server)}?{game}&moves={moves.replace(' ', '+')}"


def marks(page, board="review-board"):
    return page.locator(f"#{board} .cell:not([data-mark=''])")


@pytest.fixture
def held_analysis(server):
    """No move is judged until the event is set."""
    computer, may_judge = server.node.computer, asyncio.Event()
    verdict = computer.verdict

    async def held(*arguments):
        await may_judge.wait()
        return await verdict(*arguments)

    computer.verdict = held
    return may_judge


async def test_it_opens_on_the_deciding_move_and_steps_through_the_proof(server, visit):
    page = await visit(pasted(server, write(X_WINS)))
    await shows(page, review_summary="X wins. Move 2 decided the game.")
    await shows(page, review_step="O let X build up to two threats at once. That turned a draw")
    await expect(cell(page, 1, 1)).to_contain_class("suggested")

    await click(button(page, "How X wins"))
    await shows(page, review_step="How X wins (1/5): X plays row 0, column 1.")
    for _ in range(5):
        await page.keyboard.press("ArrowRight")
    await shows(page, review_step="How X wins (5/5)")
    await expect(marks(page)).to_have_count(7)
    await click(button(page, "Back to the game"))
    await expect(marks(page)).to_have_count(2)


async def test_a_missed_win_is_shown_in_place_of_the_move(server, visit):
    page = await visit(f"{pasted(server, THREE_MISTAKES)}&move=5")
    await shows(page, review_step="X could have won at once.")
    await click(button(page, "How X could have won"))
    await shows(page, review_step="How X could have won (1/1): X plays row 0, column 2.")
    await expect(cell(page, 2, 2)).to_have_attribute("data-mark", "")
    await click(button(page, "Previous"))
    await expect(cell(page, 2, 2)).to_have_attribute("data-mark", "X")


async def test_next_mistake_goes_round_the_moments(server, visit):
    page = await visit(pasted(server, THREE_MISTAKES))
    await shows(page, review_step="Move 6:")
    await expect(page.locator("#moments button")).to_have_count(3)
    await expect(page.locator("#moves")).to_be_hidden()
    for number in (2, 5, 6):
        await click(button(page, "Next mistake"))
        await shows(page, review_step=f"Move {number}:")


async def test_a_game_with_no_mistake_says_so_and_opens_at_its_end(server, visit):
    page = await visit(pasted(server, write(DRAW)))
    await shows(page, review_summary="It is a draw. No move decided this game.")
    await expect(marks(page)).to_have_count(9)
    for name in ("Next mistake", "Play from here"):
        await expect(button(page, name)).to_be_disabled()


@pytest.mark.parametrize(("keys", "ends_on"), [([], 2), (["ArrowLeft"], 4)])
async def test_the_analysis_moves_only_a_reader_who_has_not_moved(
    server, pair, visit, held_analysis, keys, ends_on
):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    page = await visit(f"{home_of(server)}r/{ana.room}?review=1")
    await shows(page, review_summary="Ana wins. Analysing: 0 of 5 moves.", review_step="Move 5:")
    for key in keys:
        await page.keyboard.press(key)
    held_analysis.set()
    await shows(page, review_summary="Move 2 decided the game.", review_step=f"Move {ends_on}:")
    assert page.url.endswith(f"?review=1&move={ends_on}")


async def test_the_analysis_waits_out_a_busy_computer(server, visit):
    computer, verdict = server.node.computer, server.node.computer.verdict

    async def fail_once(*_):
        computer.verdict = verdict
        raise WorkerFailure("A worker has stopped.")

    computer.verdict = fail_once
    page = await visit(pasted(server, write(X_WINS)))
    while not await page.locator("#review-game").is_visible():
        await page.clock.run_for(1000)
    await shows(page, review_summary="Move 2 decided the game.")


@pytest.mark.parametrize("device", [phone(320, 568), phone(667, 331)], ids=["320", "sideways"])
async def test_the_board_and_its_sentence_stay_in_view(server, visit, device):
    page = await visit(pasted(server, THREE_MISTAKES), **device)
    await click(page.locator("#all-moves summary"))
    await click(button(page, "Copy the moves"))
    await click(button(page, "2. O 1 0 · mistake"))
    await shows(page, review_step="Move 2:")
    for part in ("#review-board", "#review-step", "#next-mistake"):
        await expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("size", [(320, 568), (568, 320)])
async def test_the_longest_sentence_leaves_next_mistake_in_view(server, visit, size):
    link = f"{pasted(server, '22 00 23 05 24', 'size=6&line=4')}&move=4"
    page = await visit(link, locale="pt-BR", **phone(*size))
    await shows(page, review_step="talvez também perca", review_summary="desde o início")
    await expect(page.locator("#next-mistake")).to_be_in_viewport(ratio=1)


async def test_a_link_into_a_proof_waits_for_the_analysis(server, visit, held_analysis, pair):
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS)
    page = await visit(link := f"{home_of(server)}r/{ana.room}?review=1&move=2&step=2")
    await shows(page, review_summary="Analysing", review_step="Move 2:")
    assert page.url == link
    held_analysis.set()
    await shows(page, review_step="How X wins (2/")


async def test_play_from_here_starts_before_the_mistake_and_keeps_the_seat(against_ana):
    ana, page = await against_ana()
    for ply, (row, col) in enumerate(X_WINS):
        await (move(page, row, col) if ply % 2 else ana.do("move", row=row, col=col))
    await click(button(page, "Review"))
    await shows(page, review_step="Move 2:", practice_note="play O. Your seat is kept, with the")
    await click(button(page, "Play from here"))
    await shows(page, facts="practice", status="Your turn.", players="Medium bot")
    await expect(marks(page, "board")).to_have_count(1)
    await move(page, 1, 1)

    await ana.do("rematch")
    await page.go_back()
    await shows(page, review_step="Move 2:", review_offer="Ana wants a rematch.")
    await page.go_back()
    await shows(page, status="You lose.")
    await expect(page.locator(".wins")).to_have_text(["1", "0"])


async def test_a_stranger_reads_ultimates_rules_before_playing_on(server, visit):
    page = await visit(f"{pasted(server, '44 33', 'variant=ultimate')}&move=1")
    await click(button(page, "Play from here"))
    await read_rules(page)
    await shows(page, facts="practice", guide="Play in the centre board.", players="Medium bot")
    assert await stored(page, "levels") is None


async def test_a_link_copies_with_its_place_and_the_moves_copy_as_typed(server, visit):
    page = await visit(pasted(server, THREE_MISTAKES))
    await shows(page, review_step="Move 6:")
    await page.evaluate(
        "void (document.oncopy = ({ target }) => (window.copiedText = target.value))"
    )
    await click(button(page, "Copy the moves"))
    await shows(page, copied="Moves copied.")
    assert await page.evaluate("copiedText") == THREE_MISTAKES
    await click(button(page, "Copy the link"))
    await shows(page, copied="Link copied.")
    assert await page.evaluate("copiedText") == f"{pasted(server, THREE_MISTAKES)}&move=6"
