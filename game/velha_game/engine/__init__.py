"""The computer. Ask it to `play` a move, or to `analyse` one; its files are its own business.

A call may be `Sliceable`, but a search does not pause: see `needs_search`.

levels           `play`, at each of the eight levels or `perfect`; start here
glance           a move made without thinking ahead, with a person's oversights
comparison       `analyse`
continuation     the line that proves a win
search           alpha-beta search, for any variant
line, ultimate   how the search evaluates each variant
forcing          a search of threats, for the long forced wins of n in a row
solver           best play in a solved game
"""

from velha_game.engine.comparison import Score, analyse
from velha_game.engine.continuation import continuation, forces_win
from velha_game.engine.levels import needs_search, play

__all__ = ["Score", "analyse", "continuation", "forces_win", "needs_search", "play"]
