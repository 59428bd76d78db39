"""One terminal's time in a room, from the player's plan to the way out. It draws nothing.

plans                        what the player wants
games                        those that are offered by name
launch                       carrying a plan out; start here
opening, joining, resuming   the three kinds of plan
forgetting                   giving up a seat from outside its room
resources                    what they open on the way
hosting, local_bot           a server, and a bot from a file, that run beside the player
delivery                     whether a host's guest has the result
seat_keeper                  the file that `velha resume` and `velha again` need
controller                   what a view holds on to
tournament                   the same for a tournament, which has one of those for each game
situation, follower          the room as this terminal sees it; keeping that current
requests, departure          acting in the room; keeping or giving up the seat
notices                      news from outside the room
invitation, inviting         the line to send; keeping a host's current
reviews, analysis            keeping a finished game; judging its moves
lines                        a game that is typed, or is in a file
progress                     where the player is among the computer's levels
lookup                       questions that need no seat
"""
