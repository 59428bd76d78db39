"""Keeps up to date the file that `velha resume` and `velha again` return to this seat by."""

import time
from pathlib import Path

from msgspec.structs import replace

from velha_client.play import lookup
from velha_client.play.notices import Notices
from velha_client.storage import friend_rooms, seats
from velha_client.storage.seats import SavedSeat, SeatFile
from velha_protocol.replies import State


class SeatKeeper:
    """A write that fails gets a warning, and the game goes on without the file."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._file: SeatFile | None = None  # A watcher never has one.
        self._seat: SavedSeat | None = None
        self.taken: SavedSeat | None = None  # As an earlier run left it.

    @property
    def is_saved(self) -> bool:
        return self._file is not None and self._file.exists

    def take(self, room: str | None, tokens: tuple[str, ...] | None = None) -> SavedSeat:
        """Take over a seat that was saved earlier; by default, the last one."""
        self.release()
        self._file, seat = seats.take_seat(room, tokens)
        self.taken = seat
        return seat

    def server_folder(self) -> Path:
        return self._own_file().server_folder

    def save(self, seat: SavedSeat) -> None:
        self._seat = replace(seat, saved_at=int(time.time()))
        with self._notices.warning_on_failure():
            self._own_file().write(self._seat)

    def update(self, state: State, index: int, is_with_friend: bool) -> None:
        """Save how the game stands. Quick match may even have moved it to another room."""
        if self._seat:
            seat = replace(self._seat, room=state.room, is_with_friend=is_with_friend)
            self.save(lookup.described(seat, state, index))

    def note_link(self, link: str | None) -> None:
        if self._seat and self._seat.link != link:
            self.save(replace(self._seat, link=link))

    def note_stop(self) -> None:
        """A hosted game's clock stands still from when its seat was last saved."""
        if self._seat and self._seat.due_at:
            self.save(self._seat)

    def note_status(self, status: str) -> None:
        if self._seat and self._seat.status != status:
            self.save(replace(self._seat, status=status))

    def keep_for_next_time(self) -> None:
        if self._seat:
            self.save(replace(self._seat, status=seats.KEPT))
            friend_rooms.prune()

    def put_last(self) -> None:
        if self._file:
            self._file.put_last()

    def forget(self) -> None:
        if self._file:
            self._file.forget()

    def release(self) -> None:
        if self._file:
            self._file.release()

    def _own_file(self) -> SeatFile:
        self._file = self._file or SeatFile.new()
        return self._file
