"""How a player's games against each opponent have gone, without reading every game.

A name does not say who someone is. The computer is known by its level, and anyone else by the room
that the player has with them.

The index holds what each game's file counts for. An entry is believed only while that file has the
same size and date, so an index that is missing, damaged or out of date costs only time. That is
also why it needs no lock.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from velha_client.storage import history
from velha_common.files import replace_file, user_folder
from velha_game.values import LEVELS, PERFECT, bot_name
from velha_protocol.codec import UNREADABLE
from velha_protocol.replies import GameSummary

_INDEX_FILE = "totals.json"
_LEVELS_BY_NAME = {bot_name(level): level for level in (*LEVELS, PERFECT)}


class Total(NamedTuple):
    name: str
    room: str | None  # None for the computer, whose games count together in every room.
    counts: Counter[str]  # Of those won, lost and drawn.


class _SavedGame(msgspec.Struct):
    """A game's file, without the moves, which take nearly all the time to read."""

    summary: GameSummary
    bot: str | msgspec.UnsetType | None = msgspec.UNSET


class _Entry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    size: int
    modified_ns: int
    opponent: str = ""
    is_computer: bool = False
    outcome: str | None = None  # None for a game that counts in no total.


def against_opponents_in(games: Iterable[GameSummary]) -> list[Total | None]:
    """Return for each game the total against its opponent, if any game with them counts."""
    index = _current_index()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in index.values():
        if entry.outcome:
            counts[entry.opponent][entry.outcome] += 1

    def total(game: GameSummary) -> Total | None:
        entry, name = index.get(history.file_name(game)), _opponent_in(game)
        if not (entry and name and entry.opponent in counts):
            return None
        return Total(name, None if entry.is_computer else game.room, counts[entry.opponent])

    return [total(game) for game in games]


def _current_index() -> dict[str, _Entry]:
    path, stored, current = user_folder() / _INDEX_FILE, {}, {}
    with suppress(OSError, *UNREADABLE):
        stored = msgspec.json.decode(path.read_bytes(), type=dict[str, _Entry])
    for file in history.files():
        with suppress(OSError):
            # Before the file is read, so that a change in between is noticed the next time.
            stat, entry = file.stat(), stored.get(file.name)
            if not entry or (entry.size, entry.modified_ns) != (stat.st_size, stat.st_mtime_ns):
                entry = _entry_for(Path(file).read_bytes(), stat)
            current[file.name] = entry
    if current != stored:
        with suppress(OSError, UnicodeError):  # The totals are right without it.
            replace_file(path, msgspec.json.encode(current))
    return current


def _entry_for(content: bytes, stat: os.stat_result) -> _Entry:
    with suppress(*UNREADABLE):
        saved = msgspec.json.decode(content, type=_SavedGame)
        game, bot = saved.summary, saved.bot
        if name := _opponent_in(game):
            if bot is msgspec.UNSET:  # In a file from before it was saved, only the name tells.
                bot = _LEVELS_BY_NAME.get(name)
            # The name keeps apart the two sides of a room, if both were played from this folder.
            opponent = bot or f"{game.room} {name}"
            return _Entry(stat.st_size, stat.st_mtime_ns, opponent, bool(bot), _outcome(game))
    return _Entry(stat.st_size, stat.st_mtime_ns)


def _opponent_in(game: GameSummary) -> str | None:
    """There is none in a game between two people at this keyboard."""
    return next((side.name for side in game.players if game.you and side.mark != game.you), None)


def _outcome(game: GameSummary) -> str | None:
    if game.practice:
        return None
    if winner := game.result.winner:
        return "won" if winner == game.you else "lost"
    return "drawn" if game.result.is_draw else None
