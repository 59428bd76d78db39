"""How the computer chooses a move.

levels    `easy`, `medium` and `perfect`
threats   `medium`'s evaluation of n in a row
solver    best play on 3×3
"""
