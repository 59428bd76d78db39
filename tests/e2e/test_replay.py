"""`velha replay` and `velha local --from`, with games that the player brings."""

import shlex

import pytest

LINE = "11 01 00 22 20 10 02"
DECIDED = "Move 2 decided the game."


async def test_a_review_leads_with_the_deciding_move_and_a_command_that_plays_from_it(run):
    out = (await run("velha", "replay", *LINE.split())).out
    assert out.index(DECIDED) < out.index("How X wins: X ") < out.index(f"Moves: {LINE}")
    command = shlex.split(out.partition("To play from here: ")[2].splitlines()[0])
    practice = await run(*command, stdin="hint\nresign\n")
    assert "3 in a row, practice." in practice.out
    assert "Your turn, Player 1 (O)" in practice.out
    assert "lost (practice)" in (await run("velha", "history")).out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_file_of_moves_and_a_file_of_json(run, tmp_path, encoding):
    file = tmp_path / "my game.txt"
    file.write_text("1. 33, 00\r\n2. 34\r\n", encoding)
    file.write_text((await run("velha", "replay", file, "--size", 7, "--json")).out, encoding)
    out = (await run("velha", "replay", file)).out
    assert ("7x7, 5 in a row" in out, "Moves: 33 00 34" in out) == (True, True)


@pytest.mark.parametrize(
    ("game", "options"),
    [("variant=ultimate", "--variant ultimate"), ("size=6&line=5", "--size 6 --line 5")],
)
async def test_the_link_of_a_pasted_game_needs_no_server(run, game, options):
    link = f"http://127.0.0.1:1/?{game}&moves=44+33&move=2&step=1"
    by_line = await run("velha", "replay", "44 33", *options.split(), "--json")
    assert (by_line.status, await run("velha", "replay", link, "--json")) == (0, by_line)


async def test_a_game_from_a_tournaments_results(run, tmp_path):
    file = tmp_path / "results.json"
    file.write_text((await run("velha", "arena", "2", "8", "--json", "--seed", 1)).out)
    from_file = await run("velha", "replay", file, "--game", 1)
    assert from_file == await run("velha", "replay", "arena", "--game", 1)
    assert "level 2" in from_file.out
    assert "no such game" in (await run("velha", "replay", file, "--game", 9)).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("replay 11 01 11", "Move 3, 11, is in a cell that is taken."),
        ("replay '44 33'", "Move 1, 44, is off the board"),
        ("replay 44 88 --variant ultimate", "Move 2, 88, is not in a board that may be played."),
        ("replay '11 0x'", "Move 2, 0x, is not a row and a column"),
        ("replay 11 01 --game 5", "That is a single game, so leave out --game."),
        ("replay 'http://127.0.0.1:1/?size=99&moves=11'", "That link names no game"),
        ("replay 'http://127.0.0.1:1/?size=3&moves='", "There are no moves in that."),
        ("replay missing.txt", "Cannot read missing.txt"),
        (f"local --from '{LINE} 12'", "Move 8, 12, comes after the end of the game."),
        (f"local --from '{LINE}'", "That game is over."),
        ("local --from 11 --bot 2 --mark X", "leave out --mark"),
    ],
)
async def test_what_is_wrong_is_named(run, command, cause):
    ending = await run("velha", *shlex.split(command))
    assert (ending.status > 0, ending.out) == (True, "")
    assert cause in ending.err


async def test_practice_is_against_the_level_that_played_the_game(run):
    commands = "resign\nreview\npractice 3\npractice 2\nquit\n"
    out = (await run("velha", "local", "--bot", 6, "--from", "00 01", stdin=commands)).out
    assert "That game has no move 3." in out
    assert "Level 6 bot (X) against Player 1 (O)" in out


async def test_plain_mode_goes_from_a_review_to_practice(run):
    moves = "\n".join(LINE.split())
    out = (await run("velha", "local", stdin=f"{moves}\nreview\npractice 2\nquit\n")).out
    assert DECIDED in out
    assert "7. Player 1" not in out
    assert "Medium bot (X) against Player 1 (O); 3x3, 3 in a row, practice." in out
