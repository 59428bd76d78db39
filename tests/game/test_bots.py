from functools import cache
from random import Random
from unittest.mock import patch

import pytest

from tests.game.test_rules import drawn
from velha_game import engine
from velha_game.analysis import review
from velha_game.engine import levels
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import make_rules
from velha_protocol.replies import GamePlayer, Mistake
from velha_server.rooms.record import Record


def candidates(level, game):
    """Return every move that the level's last throw of the dice chooses among."""
    offered = []

    class Dice(Random):
        def choice(self, cells):
            offered.extend(cells)
            return cells[0]

    with patch.object(levels, "Random", Dice):
        complete(engine.play(level, game, 0))
    return offered


def choices(level, game):
    return {divmod(cell, game.rules.size) for cell in candidates(level, game)}


def winners(level, mark, diagonals):
    """Follow every choice of the bot against every reply, and collect who wins."""
    seen, found = set(), set()

    def walk(game):
        if game.result:
            found.add(game.result.winner)
        elif game.board not in seen:
            seen.add(game.board)
            is_bot = game.turn == mark
            for cell in candidates(level, game) if is_bot else game.legal_moves:
                walk(game.after(cell))

    walk(Position.start(make_rules(diagonals=diagonals)))
    return found


@pytest.mark.parametrize("diagonals", ["both", "main"])
@pytest.mark.parametrize("mark", "XO")
def test_perfect_never_loses_on_any_line_of_play(mark, diagonals):
    assert winners("perfect", mark, diagonals) == {mark, None}


@pytest.mark.parametrize("level", ["easy", "medium"])
def test_the_lower_levels_can_be_beaten(level):
    assert "X" in winners(level, "O", "both")


@pytest.mark.parametrize("diagonals", ["both", "main"])
def test_perfect_takes_the_quickest_win_in_every_position(diagonals):
    @cache
    def wins_within(board, cell, moves):
        after = games[board].after(cell)
        if after.result or moves == 1:
            return bool(after.result and after.result.winner)
        replies = [after.after(reply) for reply in after.legal_moves]
        return all(
            not reply.result
            and any(wins_within(reply.board, c, moves - 1) for c in reply.legal_moves)
            for reply in replies
        )

    games, unseen = {}, [Position.start(make_rules(diagonals=diagonals))]
    while unseen:
        if not (game := unseen.pop()).result and game.board not in games:
            games[game.board] = game
            unseen += [game.after(cell) for cell in game.legal_moves]
    for board, game in games.items():
        by_speed = ([c for c in game.legal_moves if wins_within(board, c, n)] for n in range(1, 6))
        if quickest := next(filter(None, by_speed), None):
            assert candidates("perfect", game) == quickest


def test_perfect_varies_among_equal_moves():
    chance, empty = Random(1), Position.start(make_rules())
    assert len({complete(engine.play("perfect", empty, chance.random())) for _ in range(100)}) == 9


@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        pytest.param("XXX.. ..... OOO.. ..... .....", {(0, 3)}, id="wins before it blocks"),
        pytest.param("X...X ..... OOO.. ..... ..X..", {(2, 3)}, id="blocks"),
        pytest.param("O.... ..... .XX.. ..... ...O.", {(2, 3)}, id="forks"),
        pytest.param("X.... ..... .OO.. ..... ...X.", {(2, 3)}, id="takes the other's fork"),
    ],
)
def test_medium_on_a_larger_board(picture, expected):
    assert choices("medium", drawn(picture)) == expected


def test_medium_stops_an_open_three_on_the_largest_board():
    rows = ["........."] * 9
    rows[0], rows[4] = "O.......O", "...XXX..."
    assert choices("medium", drawn(" ".join(rows))) <= {(4, 2), (4, 6)}


def test_medium_beats_easy_on_a_larger_board():
    chance, winners = Random(1), []
    for _ in range(10):
        game = Position.start(make_rules(7))
        while not game.result:
            level = "easy" if game.turn == "X" else "medium"
            game = game.after(complete(engine.play(level, game, chance.random())))
        winners.append(game.result.winner)
    assert winners == ["O"] * 10


def record_of(cells, size=3):
    game = Position.start(make_rules(size))
    for cell in cells:
        game = game.play(*cell)
    players = (GamePlayer("Ana", "X"), GamePlayer("Rui", "O"))
    result = game.result or game.ended(None, "full").result
    return Record("K7M2QX", 1, 0, game.rules, game.moves, result, players, ("a", "r"))


def steps_of(cells, size=3):
    record = record_of(cells, size)
    return complete(review(record.rules, record.moves))


def test_the_review_marks_each_move_that_made_things_worse():
    steps = steps_of([(0, 0), (1, 0), (0, 1), (1, 1), (2, 2), (1, 2)])
    assert [step.mistake for step in steps] == [
        None,
        Mistake("draw", "loss", (1, 1)),
        None,
        None,  # O was lost already.
        Mistake("win", "loss", (0, 2)),
        None,
    ]


def test_larger_boards_replay_without_judgement():
    (step,) = steps_of([(3, 3)], size=4)
    assert (step.board[3], step.mistake) == ("...X", None)


@pytest.mark.parametrize(
    ("cells", "before", "after"),
    [
        ([(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)], {}, [1516, 1484]),
        ([(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)], {"a": 1900}, [1903, 1497]),
        ([], {"a": 1900}, [1887, 1513]),
    ],
)
def test_elo(cells, before, after):
    assert [side.rating for side in record_of(cells).rated(before).players] == after
