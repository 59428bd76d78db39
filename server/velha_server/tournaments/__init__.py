"""A tournament and all that can happen to it: values and pure functions, as in `rooms`.

A function here returns a changed value, and the store makes that the next version.

tournament     its players and their games; start here
scores         what those games add up to
pairing        who plays whom
entering       what players ask for, and what the server's host does to them
orders         what the organiser asks for
progress       what time, results and disconnection do
games          the room of each game
view, report   what clients see; the results as a file
"""
