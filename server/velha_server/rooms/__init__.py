"""A room and all that can happen to it: values and pure functions.

Time and randomness come in as arguments. A refusal is a value, and changes nothing. A function
that has nothing to change returns the very object it was given.
"""
