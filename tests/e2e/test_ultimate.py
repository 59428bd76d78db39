"""Ultimate, draws and learning, by the real commands."""

import json

import pytest

from tests.support.games import DEAD_4X4, WON_BY_X, cells
from velha_client import Game, Session


def typed(game):
    return "".join(f"{row} {col}\n" for row, col in cells(game))


async def test_plain_mode_explains_a_first_game_and_says_where_to_play(run):
    ultimate = ("velha", "local", "--variant", "ultimate")
    first = await run(*ultimate, stdin=typed(WON_BY_X))
    assert "three small boards in a row win" in first.out
    assert "Boards of X: " in first.out and "wins with three boards in a row" in first.out
    second = await run(*ultimate, stdin="0 2\n8 8\nquit\n")
    assert "three small boards in a row win" not in second.out
    assert "Play in the top right board. Rows 0-2, columns 6-8." in second.out
    assert "  0  .  .  X | .  .  . | *  *  *\n" in second.out
    assert "The last move sends you to the top right board; try 2 8." in second.out
    assert "Play in the centre board" in (await run("velha", "resume", stdin="1 7\nquit\n")).out


async def test_hint_undo_and_another_level_in_plain_mode(run):
    lines = "0 0\nhint\nundo\nresign\nrematch chess\nrevanche 4×4 Fácil\nresign\n"
    out = (await run("velha", "local", "--bot", "perfect", stdin=lines)).out
    for text in ("Hint: try", "Move taken back.", "After rematch, type", "4x4, 4 in a row"):
        assert text in out
    history = (await run("velha", "history")).out
    assert "lost (practice)" in history and "Against Perfect bot" not in history


async def test_a_dead_game_is_announced_and_drawn(run):
    out = (await run("velha", "local", "--size", 4, stdin=typed(DEAD_4X4) + "draw\n")).out
    assert out.count("Nobody can complete a line any more.") == 1
    assert "It is a draw: nobody could complete a line." in out
    assert "by agreement" in (await run("velha", "local", stdin="1 1\ndraw\n")).out


async def test_a_replay_marks_what_lost_by_force_and_draws_the_game(run):
    await run("velha", "local", "--size", 9, stdin="44\n45\n54\n88\n34\n80\n24\n14\n64\n")
    out = (await run("velha", "replay")).out
    assert (
        "That allowed a forced win; " in out and "X wins by force." in out and "Estimate: " in out
    )
    assert out.partition("(# proved, : estimated):\n")[2].splitlines()[0].endswith("#")


async def test_a_bot_plays_ultimate_unchanged_and_a_wrong_board_is_named(run, tmp_path):
    for name, move in [("first", "game.legal_moves[0]"), ("lost", "(8, 8)")]:
        (tmp_path / f"{name}.py").write_text(f"def choose(game):\n    return {move}\n")
    bots = (*tmp_path.glob("*.py"), "medium")
    report = json.loads((await run("velha", "arena", *bots, "--variant=ultimate", "--json")).out)
    failures = {name: why for game in report["games"] for name, why in game["failures"].items()}
    assert (report["variant"], list(failures)) == ("ultimate", ["lost"])
    assert any("wrong small board" in str(game["failures"]) for game in report["games"])


async def test_a_bot_in_a_quick_match_and_a_program_agree_on_the_game(server, spawn, run):
    await spawn("velha", "bot", "easy", "--server", server.url, "--variant", "ultimate")
    async with Session(server.url, name="Eva", secret="e" * 22) as eva:
        await eva.quick(variant="ultimate")
        async for state in eva.turns():
            assert Game.from_state(state).legal_moves == state.legal
            await eva.move(*state.legal[0])
    top = ("velha", "top", "--server", server.url)
    assert "Eva" in (await run(*top, "--variant", "ultimate")).out
    assert "Eva" not in (await run(*top)).out


def test_a_game_knows_its_variant_and_where_it_sends():
    game = Game(variant="ultimate")
    one = game.after(4, 4).after(3, 3).after(1, 1).after(4, 3).after(3, 0).after(0, 1)
    assert (game.variant, game.size, one.boards) == ("ultimate", 9, ("...",) * 3)
    assert game != Game(9, 3)
    assert one.legal_moves == [(row, col) for row in range(3) for col in range(3, 6)]
    for bad in ({"variant": "chess"}, {"variant": "ultimate", "size": 5}):
        with pytest.raises(ValueError, match="ultimate"):
            Game(**bad)


async def test_a_loss_that_is_taken_back_counts_in_no_total(run):
    lines = "".join(f"{cell // 3} {cell % 3}\n" for cell in range(9)) + "undo\nresign\n"
    assert "You lose." in (await run("velha", "local", "--bot", "perfect", stdin=lines)).out
    history = (await run("velha", "history")).out
    assert (history.count("lost (practice)"), "Against" in history) == (2, False)
