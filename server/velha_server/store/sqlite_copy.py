"""Copies a SQLite store, as it was at one moment, while a server writes to it."""

import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from velha_server.store.base import StoreError
from velha_server.store.sqlite_file import read_only

SLICE_STEPS = 20_000  # Of SQLite's, between two pauses: a few milliseconds.
REST_FACTOR = 2  # So the copy takes a third of a core at most.


def copy_database(source: Path, copy: Path) -> None:
    """`copy` must not exist yet."""
    copy.touch(mode=0o600)
    try:
        with copy.open("r+b") as file, read_only(source) as db:
            db.set_progress_handler(_pauses(file.fileno()), SLICE_STEPS)
            # The backup API would start again at each of the server's commits.
            db.execute("VACUUM INTO ?", [str(copy)])
            os.fsync(file.fileno())
    except sqlite3.Error as error:
        raise StoreError(str(error)) from error


def _pauses(descriptor: int) -> Callable[[], None]:
    resumed_at = time.thread_time()

    def pause() -> None:
        nonlocal resumed_at
        # One sync of it all at the end would make the server's own commits wait for the disk.
        os.fsync(descriptor)
        time.sleep((time.thread_time() - resumed_at) * REST_FACTOR)
        resumed_at = time.thread_time()

    return pause
