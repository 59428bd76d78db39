"""How the computer chooses a move.

levels           `easy`, `medium`, `hard` and `perfect`; start here
search           alpha-beta search, for any variant
line, ultimate   how the search evaluates each variant
threats          `medium`'s evaluation of n in a row
solver           best play on 3×3
"""
