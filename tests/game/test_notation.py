"""A game as a line of text."""

import pytest

from tests.support.games import ULTIMATE, cells, random_game
from velha_game.notation import BadMove, read, write
from velha_game.values import make_rules

CLASSIC = make_rules()


@pytest.mark.parametrize(
    "text",
    [
        "11 01 00 22",
        "  11,01, 00;22\r\n",
        "11\n01\n00\n22",
        "1 1\n0 1\n0 0\n2 2",
        "1,1 0,1 0,0 2,2",
        "1. 11 01 2. 00 22",
        "1.11 2.01 3.00 4.22.",
        "1) 11 2) 01 3) 00 4) 22",
        "1. X 1 1\n2. O 0 1\n3. x 0 0\n4. o 2 2",
        "X11 O01 x00 o22",
        "[(1, 1), (0, 1), (0, 0), (2, 2)]",
        "[[1, 1], [0, 1], [0, 0], [2, 2]]",
        "11\N{NO-BREAK SPACE}01\t00 22",
    ],
)
def test_moves_are_read_as_people_write_them(text):
    assert read(CLASSIC, text).moves == (4, 1, 0, 8)


@pytest.mark.parametrize(
    ("rules", "text", "bad"),
    [
        (CLASSIC, " ,\n", BadMove("no_moves", 1)),
        (CLASSIC, "11 0", BadMove("unreadable", 2, "0")),
        (CLASSIC, "11 0 22", BadMove("unreadable", 2, "0")),
        (CLASSIC, "11 b2", BadMove("unreadable", 2, "b2")),
        (CLASSIC, "11 012", BadMove("unreadable", 2, "012")),
        (CLASSIC, "11. 01 00", BadMove("unreadable", 1, "11.")),
        (CLASSIC, "1. 11 2. 31", BadMove("out_of_range", 2, "31")),
        (CLASSIC, "11 01 1 1", BadMove("occupied", 3, "11")),
        (CLASSIC, "00 10 01 11 02 22", BadMove("not_playing", 6, "22")),
        (ULTIMATE, "44 00", BadMove("wrong_board", 2, "00")),
    ],
)
def test_the_first_bad_move_is_named(rules, text, bad):
    assert read(rules, text) == bad


def test_a_game_can_go_on_from_its_start_but_not_from_its_end():
    assert read(CLASSIC, "", to_play_on=True).moves == ()
    assert read(CLASSIC, "00 10 01 11 02", to_play_on=True) == BadMove("not_playing", 6)


@pytest.mark.parametrize("rules", [CLASSIC, make_rules(9), ULTIMATE])
def test_what_is_written_is_read_back_with_or_without_numbers(rules):
    for seed in range(10):
        game = random_game(rules, seed)
        line = write(cells(game))
        numbered = "\n".join(f"{n}. {move}" for n, move in enumerate(line.split(), 1))
        assert read(rules, line) == read(rules, numbered) == game
