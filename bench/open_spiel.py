"""OpenSpiel's Ultimate: an independent judge of the rules, and an opponent."""

import random
from typing import Any

import pyspiel

from bench.trial import BenchError
from velha_game.position import Position
from velha_game.ultimate import CELLS, SMALL_AND_PLACE
from velha_game.values import make_rules
from velha_protocol.replies import ULTIMATE

RULES = make_rules(variant=ULTIMATE)
EXPLORATION = 1.4
MEMORY_MB = 1000

_GAME = pyspiel.load_game("ultimate_tic_tac_toe")
_WINNERS = {1: "X", -1: "O", 0: None}


class Mirror:
    """A game as OpenSpiel has it. There, choosing a small board is an action of its own."""

    def __init__(self) -> None:
        self.state = _GAME.new_initial_state()
        self._last_place: int | None = None

    @property
    def must_choose(self) -> bool:
        return self.state.child(self.state.legal_actions()[0]).current_player() == (
            self.state.current_player()
        )

    def play(self, cell: int) -> None:
        small, self._last_place = SMALL_AND_PLACE[cell]
        if self.must_choose:
            self.state.apply_action(small)
        self.state.apply_action(self._last_place)

    def legal_moves(self) -> list[int]:
        actions = self.state.legal_actions()
        if actions and self.must_choose:
            places = {small: self.state.child(small).legal_actions() for small in actions}
            return sorted(CELLS[small][place] for small in places for place in places[small])
        return sorted(self._cell(place) for place in actions)

    def search(self, simulations: int, seed: int) -> int:
        """Monte Carlo search with one random rollout, and its solver on."""
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            _GAME, rollouts, EXPLORATION, simulations, MEMORY_MB, True, seed, False
        )
        if self.must_choose and len(boards := self.state.legal_actions()) == 1:
            # It does not search a choice of one, so make that choice for it.
            place: int = bot.mcts_search(self.state.child(boards[0])).best_child().action
            return CELLS[boards[0]][place]
        best: Any = bot.mcts_search(self.state).best_child()
        if self.must_choose:
            return CELLS[best.action][best.best_child().action]
        return self._cell(best.action)

    def _cell(self, place: int) -> int:
        assert self._last_place is not None
        return CELLS[self._last_place][place]


def compare_rules(seed: int) -> int:
    """Play a random game under both sets of rules, and return its length."""
    chance, game, mirror = random.Random(seed), Position.start(RULES), Mirror()
    while (legal := game.legal_moves) == mirror.legal_moves() and legal:
        game = game.after(cell := chance.choice(legal))
        mirror.play(cell)
    is_over = game.result is not None and mirror.state.is_terminal()
    if not (is_over and game.result and game.result.winner == _WINNERS[mirror.state.returns()[0]]):
        raise BenchError(f"the rules differ after the moves {game.moves}")
    return len(game.moves)
