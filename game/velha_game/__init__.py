"""The game and nothing else: values and pure functions, with no I/O and no rooms.

position   one game, as far as it has been played; start here
variant    what a variant must offer
line       n in a row, which is the only variant so far
grid       a board's geometry
engine/    how the computer chooses a move
review     marking the mistakes of a finished game
slicing    long work that can be done a little at a time

Internal: see `velha_client` for the API.
"""
