"""Seats that can be taken back. Each is a private file, locked while a terminal is using it."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock, Timeout

from velha_client.storage import home
from velha_common.errors import Failure
from velha_common.files import user_folder
from velha_common.text import printable
from velha_protocol.codec import UNREADABLE

FORMAT = 1
KEPT = "kept"  # The status of a seat that was quit after a game, and waits for `velha again`.


class Hosting(msgspec.Struct, frozen=True):
    """How to start again the server that ran inside `velha host` or `velha local`."""

    host: str | None
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)]
    public_url: str | None = None
    is_local: bool = False
    relays: tuple[str, ...] | None = None  # Brokers' URLs; empty for the built-in one.
    tunnels: tuple[str, ...] | None = None  # Services for a link; empty for the built-in ones.


class SavedSeat(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    server: str
    room: str
    # Two, for two people at one keyboard.
    tokens: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=2)]
    ca_file: str | None = None
    hosting: Hosting | None = None
    link: str | None = None  # The public address that a host's guest was given.
    # With an invited person, and so a room to play again in.
    is_with_friend: bool = msgspec.field(default=False, name="is_shared")
    # For the list of games to resume, as they were when the seat was last saved.
    saved_at: int | None = None
    opponent: str | None = None
    status: str | None = None  # Such as your_turn: see `wording.room_status`.
    is_correspondence: bool = False
    due_at: int | None = None  # When such a game's move is due, in Unix seconds.
    is_tournament: bool = False  # `room` is then its code, and the token may be its organiser's.
    entered_as: str | None = None  # The name that a player gave the tournament.
    results: str | None = None  # The file that its organiser has asked for.

    def __post_init__(self) -> None:
        shown = [self.server, self.room, self.ca_file, self.opponent, self.link]
        shown += [self.hosting.host, self.hosting.public_url] if self.hosting else []
        if any(text != printable(text) for text in shown if text):
            raise ValueError("it has control characters")

    @property
    def invite(self) -> str:
        server = (self.hosting and self.hosting.public_url) or self.link or self.server
        return f"{server}/{'t' if self.is_tournament else 'r'}/{self.room}"

    @property
    def seconds_left(self) -> int | None:
        """A hosted game's clock has stood still since its server stopped."""
        now = self.saved_at if self.hosting and self.saved_at else int(time.time())
        return None if self.due_at is None else max(0, self.due_at - now)

    @property
    def is_kept(self) -> bool:
        return self.status == KEPT

    @property
    def is_over(self) -> bool:
        return self.status in ("over", "removed", KEPT)


class _Versioned(msgspec.Struct):
    format: int


class SeatFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = FileLock(path.with_suffix(".lock"), timeout=0, thread_local=False)

    @classmethod
    def new(cls) -> "SeatFile":
        file = cls(home.folder("seats") / f"{secrets.token_hex(8)}.json")
        file.try_lock()
        return file

    @property
    def server_folder(self) -> Path:
        """Each hosted game has a database of its own, so any number can run at once."""
        return self._path.with_suffix("")

    @property
    def name(self) -> str:
        return self._path.stem

    @property
    def trouble(self) -> Failure | None:
        """Why it cannot be read."""
        try:
            self.read()
        except Failure as failure:
            return failure
        return None

    @property
    def exists(self) -> bool:
        return os.path.exists(self._path)  # noqa: PTH110 (Path's raises in a forbidden folder)

    def try_lock(self) -> bool:
        """Return False if another terminal has the seat."""
        try:
            self._lock.acquire()
        except Timeout:
            return False
        except OSError:
            pass  # A full or read-only disk must not keep a player from their game.
        return True

    def read(self) -> SavedSeat:
        try:
            content = self._path.read_bytes()
            if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
                raise Failure(
                    "{path} was saved by a newer Velha. Update to resume.", path=self._path
                )
            return msgspec.json.decode(content, type=SavedSeat)
        except (OSError, *UNREADABLE) as error:
            raise Failure(
                "The saved seat {path} cannot be read ({cause}). "
                "`velha resume --forget {name}` drops it.",
                path=self._path,
                cause=error,
                name=self.name,
            ) from error

    def write(self, seat: SavedSeat) -> None:
        home.write_private(self._path, msgspec.json.encode(seat))

    def put_last(self) -> None:
        """Let `velha resume` try every other seat before this one."""
        with suppress(OSError):
            oldest = min(path.stat().st_mtime for path in self._path.parent.glob("*.json"))
            os.utime(self._path, (oldest - 1, oldest - 1))

    def forget(self) -> None:
        with suppress(OSError):  # If it stays, the server will say that the seat was given up.
            self._path.unlink()

    def release(self) -> None:
        """Unlock, and clear away what a forgotten seat leaves behind."""
        self._lock.release()
        if not self.exists:
            shutil.rmtree(self.server_folder, ignore_errors=True)
            with suppress(OSError):
                self._path.with_suffix(".lock").unlink()


def _files() -> list[SeatFile]:
    dated = []
    for path in (user_folder() / "seats").glob("*.json"):
        with suppress(OSError):
            dated.append((path.stat().st_mtime_ns, path))
    return [SeatFile(path) for _, path in sorted(dated, reverse=True)]


def free_files() -> Iterator[tuple[SeatFile, SavedSeat]]:
    """Yield the seats that no terminal has open, last used first. Each is locked meanwhile."""
    for file in _files():
        if file.try_lock():
            try:
                with suppress(Failure):
                    yield file, file.read()
            finally:
                file.release()


def free_seats() -> list[SavedSeat]:
    return [seat for _, seat in free_files()]


def unfinished() -> list[SavedSeat]:
    return [seat for seat in free_seats() if not seat.is_kept]


def all_seats() -> list[SavedSeat]:
    """Return every seat that can be read, also those that a terminal has open."""
    found = []
    for file in _files():
        with suppress(Failure):
            found.append(file.read())
    return found


@contextmanager
def held(room: str, tokens: tuple[str, ...] | None = None) -> Iterator[tuple[SeatFile, SavedSeat]]:
    file, seat = take_seat(room, tokens)
    try:
        yield file, seat
    finally:
        file.release()


def unreadable() -> list[Failure]:
    return [trouble for file in _files() if (trouble := file.trouble)]


def forget_unreadable(name: str) -> bool:
    """Such a seat has no code to go by, only its file's name."""
    for file in _files():
        if file.name == name and file.trouble and file.try_lock():
            file.forget()
            file.release()
            return True
    return False


def take_seat(
    room: str | None, tokens: tuple[str, ...] | None = None
) -> tuple[SeatFile, SavedSeat]:
    """Lock the last used seat that is free: in the given room, or else in an unfinished game.

    `tokens` picks one seat, since both of a room's may be in this folder.
    """
    trouble = Failure("There is no unfinished game to resume.")
    if room:
        trouble = Failure("You have no saved seat in room {room}.", room=room)
    saved = []
    for file in _files():
        try:
            saved.append((file, file.read()))
        except Failure as failure:
            if not room and all(seat.is_kept for _, seat in saved):
                file.put_last()  # It may be the game that is wanted. The next try passes over it.
                raise
            trouble = failure
    # If both of a room's seats are here, the host's comes first: the other needs its server.
    rooms = [seat.room for _, seat in saved]
    saved.sort(key=lambda pair: (rooms.index(pair[1].room), pair[1].hosting is None))
    for file, seat in saved:
        if (room == seat.room and tokens in (None, seat.tokens)) or not (room or seat.is_kept):
            if file.try_lock():
                return file, seat
            trouble = Failure("That game is open in another terminal.")
    raise trouble
