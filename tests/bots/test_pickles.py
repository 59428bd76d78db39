"""A pickled `Game` is its author's data. `pickles/learner.py` says how the fixtures were made."""

import copy
import io
import pickle
import shutil
from pathlib import Path

import pytest

from tests.bots.pickles.learner import GAMES
from tests.bots.test_process import answer
from velha_client import Game

RELEASED = Path(__file__).with_name("pickles")
READER = """
import pickle
from learner import GAMES, Memory

def choose(game):
    names = pickle.load(open({file!r}, "rb")).names
    assert names == {{game: name for name, game in GAMES.items()}}
    for old, name in names.items():
        new = GAMES[name]
        assert (old.turn, old.winner, old.last_move) == (new.turn, new.winner, new.last_move)
        assert all(old.after(*move) == new.after(*move) for move in new.legal_moves)
    return 0, 2
"""


class Labelled(Game):
    pass


@pytest.mark.parametrize("file", ["script.pickle", "arena.pickle"])
async def test_a_bot_loads_the_games_that_it_saved_under_a_release(write, file):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    assert await answer(write("bot.py", READER.format(file=file))) == (0, 2)


@pytest.mark.parametrize("name", GAMES)
def test_a_pickle_names_nothing_but_the_public_class(name):
    named = []

    class Unpickler(pickle.Unpickler):
        def find_class(self, module, name):
            named.append(f"{module}.{name}")
            return super().find_class(module, name)

    game = GAMES[name]
    loaded = Unpickler(io.BytesIO(pickle.dumps(game))).load()
    assert named == ["velha_client.Game"]
    assert all(loaded.after(*move) == game.after(*move) for move in game.legal_moves)
    assert loaded == game


def test_a_subclass_keeps_its_own_attributes():
    game = Labelled(4)
    game.label = "start"
    for same in (pickle.loads(pickle.dumps(game)), copy.copy(game)):
        assert (type(same), same.label, same) == (Labelled, "start", game)
