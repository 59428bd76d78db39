"""Seats that can be taken back. Each is a private file, locked while a terminal is using it."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from velha_client.storage import home
from velha_protocol.errors import Failure

FORMAT = 1


class Hosting(msgspec.Struct, frozen=True):
    """How to start again the server that ran inside `velha host` or `velha local`."""

    host: str | None
    port: int
    public_url: str | None = None
    is_local: bool = False


class SavedSeat(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    server: str
    room: str
    tokens: tuple[str, ...]  # Two, for two people at one keyboard.
    ca_file: str | None = None
    hosting: Hosting | None = None

    @property
    def invite(self) -> str:
        return f"{(self.hosting and self.hosting.public_url) or self.server}/r/{self.room}"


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

    def try_lock(self) -> bool:
        with home.explained(), suppress(Timeout):
            self._lock.acquire()
        return self._lock.is_locked

    def read(self) -> SavedSeat:
        try:
            content = self._path.read_bytes()
            if msgspec.json.decode(content, type=_Versioned).format > FORMAT:
                raise Failure(
                    "{path} was saved by a newer Velha. Update to resume.", path=self._path
                )
            return msgspec.json.decode(content, type=SavedSeat)
        except (OSError, msgspec.DecodeError, UnicodeError) as error:
            raise Failure(
                "The saved seat {path} cannot be read ({cause}).", path=self._path, cause=error
            ) from error

    def write(self, seat: SavedSeat) -> None:
        home.write_private(self._path, msgspec.json.encode(seat))

    def put_last(self) -> None:
        """Let `velha resume` try every other seat before this one."""
        with suppress(OSError):
            oldest = min(path.stat().st_mtime for path in self._path.parent.glob("*.json"))
            os.utime(self._path, (oldest - 1, oldest - 1))

    def forget(self) -> None:
        self._path.unlink(missing_ok=True)

    def release(self) -> None:
        """Unlock, and clear away what a forgotten seat leaves behind."""
        self._lock.release()
        if not self._path.exists():
            shutil.rmtree(self.server_folder, ignore_errors=True)
            with suppress(OSError):
                self._path.with_suffix(".lock").unlink()


def _files() -> list[SeatFile]:
    dated = []
    for path in home.folder("seats").glob("*.json"):
        with suppress(FileNotFoundError):
            dated.append((path.stat().st_mtime_ns, path))
    return [SeatFile(path) for _, path in sorted(dated, reverse=True)]


def free_seats() -> list[SavedSeat]:
    """Return the seats that no terminal has open, last used first."""
    seats = []
    for file in _files():
        if file.try_lock():
            with suppress(Failure):
                seats.append(file.read())
            file.release()
    return seats


def take_seat(room: str | None) -> tuple[SeatFile, SavedSeat]:
    """Lock the last used seat that is free, in the given room if there is one."""
    trouble = Failure("There is no unfinished game to resume.")
    if room:
        trouble = Failure("You have no saved seat in room {room}.", room=room)
    for file in _files():
        try:
            seat = file.read()
        except Failure as failure:
            trouble = failure
            continue
        if room in (None, seat.room):
            if file.try_lock():
                return file, seat
            trouble = Failure("That game is open in another terminal.")
    raise trouble
