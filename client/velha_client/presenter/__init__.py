"""Turns what the server says into sentences and actions, for both views.

news        what has happened since the last state
prompts     what waits for the player's answer
standings   a tournament: its table, its news, and the player's own place
actions     what the player may do, and what to ask them first
"""
