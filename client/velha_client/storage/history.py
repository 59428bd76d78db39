"""This player's finished games, from every server. A host's server is gone once they quit."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from velha_client.storage import home
from velha_common.files import user_folder
from velha_protocol.codec import BadMessage, decode_reply, encode
from velha_protocol.replies import Games, GameSummary, Review, State

ARENA = "arena"  # In place of a room's code, for the games of the latest tournament.
_ARENA_FILE = "arena.jsonl"


def save(review: Review, bot: str | None = None) -> None:
    """Keep a `review` message as it is on the wire, plus the computer's level if it played."""
    game, name = review.summary, file_name(review.summary)
    fields = msgspec.to_builtins(msgspec.structs.replace(review, id=None)) | {"bot": bot}
    home.write_private(home.folder("games") / name, encode(fields))
    # After a server is restored, a game may end a second time. That ending is the one that counts.
    ending = _name_ending(game.room, game.game)
    for file in files():
        if file.name != name and file.name.endswith(ending):
            with suppress(OSError):
                Path(file).unlink()


def bot_in(state: State) -> str | None:
    return next((player.bot for player in state.players if player.bot), None)


def has_ending(state: State) -> bool:
    """Whether this game is saved, and as it stands here rather than as before a restore."""
    saved = find(state.room, state.game)
    if not saved or saved.summary.result != state.result:
        return False
    return saved.steps[-1].board == state.board if saved.steps else state.last is None


def file_name(game: GameSummary) -> str:
    """Names sort by age, and say enough to find a game without reading any other."""
    return f"{game.ended_at:012}{_name_ending(game.room, game.game)}"


def files() -> list[os.DirEntry[str]]:
    """Return the games' files, newest first."""
    with suppress(OSError), os.scandir(user_folder() / "games") as entries:
        games = (entry for entry in entries if entry.name.endswith(".json"))
        return sorted(games, key=lambda entry: entry.name, reverse=True)
    return []


def page(number: int, limit: int) -> Games:
    rest = files()[(number - 1) * limit :]
    return Games([review.summary for review in _read(rest[:limit])], more=len(rest) > limit)


def find(room: str, game: int | None) -> Review | None:
    ending = _name_ending(room, game)
    reviews = _read(file for file in files() if file.name.endswith(ending))
    return next((review for review in reviews if review.summary.room == room), None)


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


def _name_ending(room: str, game: int | None) -> str:
    number = "" if game is None else f"-{game:06}"
    digest = hashlib.sha256(room.encode()).hexdigest()[:8]  # A server's text is not a path.
    return f"{number}-{digest}.json"


def _read(games: Iterable[os.DirEntry[str]]) -> Iterator[Review]:
    for file in games:
        with suppress(OSError, BadMessage):
            if isinstance(review := decode_reply(Path(file).read_bytes()), Review):
                yield review
