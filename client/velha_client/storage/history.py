"""This player's finished games, from every server. A host's server is gone once they quit."""

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from velha_client.storage import home
from velha_protocol.codec import BadMessage, decode_reply, encode
from velha_protocol.common.files import user_folder
from velha_protocol.replies import Games, GameSummary, Review

ARENA = "arena"  # In place of a room's code, for the games of the latest tournament.
_ARENA_FILE = "arena.jsonl"


def save(review: Review) -> None:
    """Keep a `review` message as it is on the wire, named so that files sort by age."""
    game = review.summary
    room = hashlib.sha256(game.room.encode()).hexdigest()[:8]  # A server's text is not a path.
    name = f"{game.ended_at:012}-{game.game:06}-{room}.json"
    home.write_private(
        home.folder("games") / name, encode(msgspec.structs.replace(review, id=None))
    )


def page(number: int, limit: int) -> Games:
    paths = _newest_first()[(number - 1) * limit :]
    return Games([review.summary for review in _read(paths[:limit])], more=len(paths) > limit)


def totals() -> dict[str, Counter[str]]:
    """Count the games won, lost and drawn against each name."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for game in (review.summary for review in _read(_newest_first())):
        if (name := opponent_in(game)) is None or game.practice:
            continue
        if winner := game.result.winner:
            counts[name]["won" if winner == game.you else "lost"] += 1
        elif game.result.is_draw:
            counts[name]["drawn"] += 1
    return dict(counts)


def opponent_in(game: GameSummary) -> str | None:
    """There is none in a game between two people at this keyboard."""
    return next((side.name for side in game.players if game.you and side.mark != game.you), None)


def find(room: str, game: int | None) -> Review | None:
    for path in _newest_first():
        for review in _read([path]):
            if review.summary.room == room and game in (None, review.summary.game):
                return review
    return None


def save_in_arena(review: Review, *, is_first: bool) -> None:
    """Add a game to the tournament, which is kept apart from the player's own games."""
    path, line = user_folder() / _ARENA_FILE, encode(review) + b"\n"
    if is_first:
        home.write_private(home.folder() / _ARENA_FILE, line)
    else:
        with home.explained(), path.open("ab") as file:
            file.write(line)


def find_in_arena(game: int | None) -> Review | None:
    """Games are in the order that they ended, so the default is the one that ended last."""
    wanted = b'"game":%d,' % game if game else b""
    with (
        suppress(OSError, BadMessage, IndexError),
        (user_folder() / _ARENA_FILE).open("rb") as file,
    ):
        last = deque((line for line in file if wanted in line), maxlen=1).pop()
        if isinstance(review := decode_reply(last), Review):
            return review
    return None


def _newest_first() -> list[Path]:
    return sorted((user_folder() / "games").glob("*.json"), reverse=True)


def _read(paths: list[Path]) -> Iterator[Review]:
    for path in paths:
        with suppress(OSError, BadMessage):
            if isinstance(review := decode_reply(path.read_bytes()), Review):
                yield review
