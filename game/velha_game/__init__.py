"""The game and nothing else: values and pure functions, with no I/O and no rooms.

values     rules, results and the rest of what messages and stored rooms hold
position   one game, as far as it has been played; start here
clock      each player's time
variant    what a variant must offer
line       n in a row, of which classic tic-tac-toe is the smallest
ultimate   nine small boards in a large one
grid       a board's geometry
engine/    the computer: `play` and `analyse`
analysis   a game, move by move, and its mistakes; a hint
reasons    what a move does on the board
findings   the moves that mattered most
notation   a game as a line of text
slicing    long work that can be done a little at a time

Internal: see `velha_client` for the API.
"""
