"""Copies a SQLite store, as it was at one moment, while a server writes to it."""

import os
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from velha_protocol.errors import Failure
from velha_server.admin import database_in
from velha_server.store.sqlite_file import FILE_NAME, LOCK_NAME

SLICE_STEPS = 20_000  # Of SQLite's, between two pauses: a few milliseconds.
REST_FACTOR = 2  # So the copy takes a third of a core at most.


def check_target(folder: Path, target: Path) -> None:
    source = database_in(folder)
    is_beside = target.resolve().parent == folder.resolve()
    is_servers = target.name.startswith(FILE_NAME) or target.name in (LOCK_NAME, "relay.pem")
    if (is_beside and is_servers) or (target.exists() and target.samefile(source)):
        raise Failure("{path} is the server's own. Choose another file.", path=target)
    if target.exists() and not target.is_file():
        raise Failure("{path} is not a plain file. Choose another.", path=target)


def back_up(folder: Path, target: Path) -> int:
    """Return the copy's size. `target` is replaced only by a whole copy; no format is changed."""
    check_target(folder, target)
    source = f"{database_in(folder).resolve().as_uri()}?mode=ro"
    try:
        with tempfile.TemporaryDirectory(prefix=".velha-backup-", dir=target.parent) as scratch:
            copy = Path(scratch).absolute() / FILE_NAME
            copy.touch(mode=0o600)
            with copy.open("r+b") as file, closing(sqlite3.connect(source, uri=True)) as db:
                db.set_progress_handler(_pauses(file.fileno()), SLICE_STEPS)
                # The backup API would start again at each of the server's commits.
                db.execute("VACUUM INTO ?", [str(copy)])
                os.fsync(file.fileno())
            copy.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Failure(
            "No backup was written to {path} ({cause}).", path=target, cause=cause
        ) from error
    return target.stat().st_size


def _pauses(descriptor: int) -> Callable[[], None]:
    resumed_at = time.thread_time()

    def pause() -> None:
        nonlocal resumed_at
        # One sync of it all at the end would make the server's own commits wait for the disk.
        os.fsync(descriptor)
        time.sleep((time.thread_time() - resumed_at) * REST_FACTOR)
        resumed_at = time.thread_time()

    return pause
