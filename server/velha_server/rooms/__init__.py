"""A room and all that can happen to it: values and pure functions.

Time and randomness come in as arguments. A refusal is a value, and changes nothing. A function
that has nothing to change returns the very object it was given.

room           two seats and their games; start here
objections     what a player may do just now
actions        what comes of it
chat           the lines that a correspondence room keeps
rematch        agreeing on the next game
refusals       those that several rules give
seating        taking a seat, and taking it back
reconcile      what time and disconnection do
outages        when time may count against a player
moderation     what the host may do
view, record   what clients may see; a finished game and its ratings
"""
