"""The player's own files.

home                          the folder, and the player's identity
seats, friend_rooms           seats to return to; those of them to play again in
history, totals               finished games; the score against each opponent
analyses                      the verdicts on games that were reviewed
preferences                   what forms start with
"""
