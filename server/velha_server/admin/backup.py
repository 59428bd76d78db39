"""Backs a SQLite store up to a file that is safe to replace."""

from pathlib import Path

from velha_common.errors import Failure
from velha_server.admin.scratch import scratch_in
from velha_server.settings import KEY_NAMES
from velha_server.store import durable
from velha_server.store.base import StoreError
from velha_server.store.sqlite_copy import copy_database
from velha_server.store.sqlite_file import FILE_NAME, LOCK_NAME, database_in


def check_target(folder: Path, target: Path) -> None:
    source = database_in(folder)
    is_beside = target.resolve().parent == folder.resolve()
    is_servers = target.name.startswith(FILE_NAME) or target.name in (LOCK_NAME, *KEY_NAMES)
    if (is_beside and is_servers) or (target.exists() and target.samefile(source)):
        raise Failure("{path} is the server's own. Choose another file.", path=target)
    if target.exists() and not target.is_file():
        raise Failure("{path} is not a plain file. Choose another.", path=target)
    # SQLite would replay that log over the backup.
    if (log := Path(f"{target}-wal")).exists() and log.stat().st_size:
        raise Failure("{path} is another server's store. Choose another file.", path=target)


def back_up(folder: Path, target: Path) -> int:
    """Return the copy's size. `target` is replaced only by a whole copy; no format is changed."""
    check_target(folder, target)
    try:
        with scratch_in(target.parent) as scratch:
            copy = scratch / FILE_NAME
            copy_database(folder / FILE_NAME, copy)
            durable.move(copy, target)
    except (OSError, StoreError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Failure(
            "No backup was written to {path} ({cause}).", path=target, cause=cause
        ) from error
    return target.stat().st_size
