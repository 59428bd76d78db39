"""The public `Game`."""

import copy
import pickle
import subprocess
import sys
from functools import reduce

import pytest

from velha_client import Game, Session


def played(*moves, **rules):
    return reduce(lambda game, move: game.after(*move), moves, Game(**rules))


def test_a_game_from_start_to_win():
    start = Game()
    game = start.after(0, 1)
    assert (start.size, start.line, start.turn, len(start.legal_moves)) == (3, 3, "X", 9)
    assert (game.turn, game.legal_moves[:2], str(game)) == ("O", [(0, 0), (0, 2)], ".X.\n...\n...")
    won = played((0, 0), (1, 0), (0, 1), (1, 1), (0, 2))
    assert (won.is_over, won.winner, won.turn, won.legal_moves) == (True, "X", None, [])
    with pytest.raises(ValueError, match="No game is in play"):
        won.after(2, 2)
    with pytest.raises(AttributeError):
        game.turn = "X"


def test_a_game_tells_its_last_move_and_its_diagonals():
    assert (Game().last_move, Game().diagonals) == (None, "both")
    game = played((3, 1), (0, 2), size=4, diagonals="main")
    assert (game.last_move, game.diagonals) == ((0, 2), "main")
    assert pickle.loads(pickle.dumps(game)).last_move == (0, 2)


def test_an_ultimate_game_prints_with_its_borders():
    assert str(played((2, 3), (8, 0), variant="ultimate")).splitlines() == [
        "...|...|...",
        "...|...|...",
        "...|X..|...",
        "---+---+---",
        "...|...|...",
        "...|...|...",
        "...|...|...",
        "---+---+---",
        "...|...|...",
        "...|...|...",
        "O..|...|...",
    ]


def test_a_line_longer_than_needed_wins():
    game = played((0, 0), (2, 0), (0, 1), (2, 1), (0, 3), (3, 3), size=4, line=3)
    assert (game.winner, game.after(0, 2).winner) == (None, "X")


def test_equal_positions_are_equal_whatever_led_to_them():
    one, other = played((0, 0), (1, 1), (2, 2)), played((2, 2), (1, 1), (0, 0))
    assert one.last_move != other.last_move
    assert len({one, other, copy.deepcopy(one)}) == 1
    assert len({Game(4, 3), Game(4, 4), Game(4, 4, "main"), Game(4)}) == 3


@pytest.mark.parametrize(("move", "reason"), [((1, 1), "taken"), ((-1, 0), "from 0 to 2")])
def test_an_illegal_move_raises_with_the_reason(move, reason):
    with pytest.raises(ValueError, match=reason):
        played((1, 1), move)


@pytest.mark.parametrize("move", [(0, 3), (1, -1), (1, 1)])
def test_listing_the_moves_makes_no_other_legal(move):
    game = played((1, 1))
    game.legal_moves.append(move)
    with pytest.raises(ValueError):
        game.after(*move)


@pytest.mark.parametrize("rules", [{"size": 10}, {"line": 4}, {"diagonals": "none"}])
def test_impossible_rules_are_refused(rules):
    with pytest.raises(ValueError, match=f"^`{next(iter(rules))}`"):
        Game(**rules)


async def test_a_state_gives_its_game(server):
    async with Session(server.url) as ana, Session(server.url) as rui:
        await rui.join((await ana.create(size=4, diagonals="main")).room)
        await ana.move(1, 2, after=rui.state)
        game = Game.from_state(ana.state)
        assert game.after(0, 0) == played((1, 2), (0, 0), size=4, diagonals="main")
        await rui.move(0, 0, after=ana.state)
        assert Game.from_state(rui.state).last_move == (0, 0)  # Not the last in reading order.
        await ana.resign()
        assert Game.from_state(ana.state).winner == "O"


def test_the_library_loads_nothing_of_the_server():
    code = "import sys; from velha_client import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "velha_game.position" in loaded
    assert [name for name in loaded if name.startswith("velha_server")] == []
