"""A `velha_client.Game` that a bot pickled under release a7f1d12 looks for its position here."""

from velha_game.position import Position

Game = Position
