from functools import cache
from itertools import pairwise
from random import Random
from unittest.mock import patch

import pytest

from tests.game.test_rules import drawn
from tests.support.games import ULTIMATE, random_game
from velha_game import engine
from velha_game.analysis import review
from velha_game.engine import levels
from velha_game.position import Position
from velha_game.slicing import complete
from velha_game.values import LEVELS, make_rules
from velha_protocol.replies import GamePlayer, Mistake
from velha_server.rooms.record import Record


def candidates(level, game):
    """Return the moves that chance picks among, once the level has had its look."""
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


@pytest.mark.parametrize("level", LEVELS[:-1])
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


def test_medium_still_blocks_when_it_has_been_forked():
    assert choices("medium", drawn("X.X .O. O.X")) <= {(0, 1), (1, 2)}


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


def plays(level, game):
    return [complete(engine.play(level, game, seed)) for seed in range(200)]


def points(level, other, rules, games):
    total = 0
    for seed in range(games):
        game, chance, mark = Position.start(rules), Random(seed), "XO"[seed % 2]
        while not (game.result or game.is_dead):
            mover = level if game.turn == mark else other
            game = game.after(complete(engine.play(mover, game, chance.random())))
        total += {mark: 1, None: 0.5}.get(game.result and game.result.winner, 0)
    return total / games


@pytest.mark.parametrize(
    ("rules", "rungs", "games"),
    [(make_rules(), LEVELS, 1000), (make_rules(6), LEVELS[:7], 60), (ULTIMATE, LEVELS[:5], 20)],
)
def test_each_quick_level_beats_the_one_below(rules, rungs, games):
    for below, level in pairwise(rungs):
        assert points(level, below, rules, games) > 0.5, level


def blocks(level, moves, cell):
    return plays(level, Position.of(make_rules(9), moves)).count(cell)


ROW = (37, 36, 38, 8, 39, 80, 40)  # X's four need 41...
DIAGONAL = (10, 0, 20, 8, 30, 72, 40)  # ...and these, 50.


def test_a_weak_level_overlooks_a_diagonal_more_often_than_a_row():
    assert 0 < blocks("2", DIAGONAL, 50) < blocks("2", ROW, 41) * 0.75


def test_a_weak_level_overlooks_a_threat_more_often_far_from_the_last_move():
    assert 0 < blocks("2", (*ROW, 4, 72), 41) < blocks("2", ROW, 41) * 0.75


def test_each_level_up_to_medium_overlooks_less():
    easy, two, three, medium = (blocks(level, ROW, 41) for level in LEVELS[:4])
    assert easy < two < three < medium == 200


def test_easy_plays_near_the_last_move():
    game = Position.of(make_rules(9), (40, 41, 10))
    assert sum(cell in (0, 1, 2, 9, 11, 18, 19, 20) for cell in plays("easy", game)) > 180


def test_easy_takes_a_small_board_even_if_that_loses_the_game():
    def traps(game):
        for cell in game.legal_moves:
            after = game.after(cell)
            takes = "".join(after.boards).count(game.turn) > "".join(game.boards).count(game.turn)
            results = (after.after(reply).result for reply in after.legal_moves)
            yield cell, takes, any(result and result.winner for result in results)

    tried = 0
    for seed in range(40):
        game = Position.of(ULTIMATE, random_game(ULTIMATE, seed).moves[:-2])
        moves = list(traps(game))
        safe = {cell for cell, _, loses in moves if not loses}
        greedy = {cell for cell, takes, _ in moves if takes}
        if safe and greedy and not safe & greedy:
            tried += 1
            assert complete(engine.play("easy", game, seed)) in greedy
            assert complete(engine.play("medium", game, seed)) in safe
    assert tried


@pytest.mark.parametrize("rules", [make_rules(), make_rules(9), ULTIMATE])
@pytest.mark.parametrize("level", LEVELS)
def test_a_level_that_runs_on_the_event_loop_never_searches(monkeypatch, rules, level):
    monkeypatch.setattr(levels, "NODES", {})
    if not engine.needs_search(level, rules):
        assert plays(level, Position.start(rules))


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
