"""The game and nothing else: values and pure functions, with no I/O and no rooms.

Internal: see `velha_client` for the API.
"""
