"""A finished game as it is kept, and the Elo ratings that it changes."""

from collections.abc import Mapping

from msgspec.structs import replace

from velha_game.variant import MARKS
from velha_protocol.replies import GamePlayer, GameSummary, Result, Rules, Value
from velha_server.rooms.room import Room

FIRST_RATING = 1500
K_FACTOR = 32


class Record(Value, frozen=True):
    """Stored as it is. `players` and `identities` have X first."""

    room: str
    number: int
    ended_at: int
    rules: Rules
    moves: tuple[int, ...]
    result: Result
    players: tuple[GamePlayer, ...]
    identities: tuple[str | None, ...]
    is_rated: bool = False
    is_practice: bool = False

    def summary(self, asker: str | None = None) -> GameSummary:
        you = MARKS[self.identities.index(asker)] if asker and asker in self.identities else None
        return GameSummary(
            self.room,
            self.number,
            self.ended_at,
            self.rules,
            list(self.players),
            self.result,
            you,
            self.is_practice,
        )

    def rated(self, ratings: Mapping[str | None, int]) -> "Record":
        """Return the record with both new ratings, given the old ones."""
        x, o = (ratings.get(identity, FIRST_RATING) for identity in self.identities)
        score = {"X": 1, None: 0.5, "O": 0}[self.result.winner]
        gain = round(K_FACTOR * (score - 1 / (1 + 10 ** ((o - x) / 400))))
        players = (
            replace(self.players[0], rating=x + gain, rating_change=gain),
            replace(self.players[1], rating=o - gain, rating_change=-gain),
        )
        return replace(self, players=players)


def finished_game(before: Room, after: Room, unix_time: int) -> Record | None:
    """Return the game that this change of a room ends, if it ends one."""
    game = after.game
    if game.result is None or before.status != "playing":
        return None
    x, o = after.seats if after.marks[0] == "X" else reversed(after.seats)
    players = (
        GamePlayer(x.name, "X", automated=x.is_automated),
        GamePlayer(o.name, "O", automated=o.is_automated),
    )
    has_outcome = game.result.winner is not None or game.result.is_draw
    return Record(
        after.code,
        after.number,
        unix_time,
        game.rules,
        game.moves,
        game.result,
        players,
        (x.player, o.player),
        after.is_rated and len(game.moves) >= 2 and has_outcome,
        after.is_practice,
    )


def takes_back_ending(before: Room, after: Room) -> bool:
    """Whether this change plays on from a finished game, whose record is then practice too."""
    return after.taken_back > before.taken_back and before.game.result is not None
