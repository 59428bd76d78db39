"""The player's own files.

home                          the folder, and the player's identity
seats, history, preferences   unfinished games; finished ones; what forms start with
"""
