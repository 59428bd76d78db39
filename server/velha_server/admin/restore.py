"""Puts a backup in the place of a SQLite store. Nothing is deleted.

A store is several files, so no one rename can replace it. The backup is therefore first put in the
folder that the old files go to, and leaves it last. While it is there nothing opens the store, and
the next restore goes on with that same folder.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from velha_common.errors import Failure
from velha_server.admin.scratch import scratch_in
from velha_server.store import durable
from velha_server.store.base import StoreError
from velha_server.store.sqlite_copy import copy_database
from velha_server.store.sqlite_file import (
    ASIDE_PREFIX,
    FILE_NAME,
    INCOMING_NAME,
    LOCK_NAME,
    check_backup,
    unfinished_restore,
)

# SQLite would replay the old log over the backup, so they all go. The database goes last, so that
# once it is set aside, it can be restored whole.
_PARTS = (f"{FILE_NAME}-shm", f"{FILE_NAME}-wal", f"{FILE_NAME}-journal", FILE_NAME)


def restore(folder: Path, backup: Path, confirm: Callable[[], None]) -> Path | None:
    """Return the folder that the old data was moved to. `confirm` is called if there is any."""
    check_backup(backup)
    target = folder / FILE_NAME
    try:
        if target.exists() and target.samefile(backup):
            raise Failure("{path} is the server's own. Name a backup.", path=backup)
        if not folder.is_dir():  # It may be a slip, and a new folder would not be the server's.
            raise Failure(
                "There is no folder {folder}. Give the server's --data. "
                "On a new machine, start the server once and stop it.",
                folder=folder,
            )
        owner = _owner(folder)
        with FileLock(folder / LOCK_NAME, timeout=0), scratch_in(folder) as scratch:
            _give(owner, folder / LOCK_NAME, scratch)
            if has_data := bool(_parts_in(folder)):
                confirm()
            copy_database(backup, copy := scratch / FILE_NAME)
            _give(owner, copy)
            incoming = unfinished_restore(folder)
            if has_data and not incoming:
                incoming = _new_aside(folder, owner) / INCOMING_NAME
            if incoming:
                durable.move(copy, incoming)
                _set_aside(_parts_in(folder), incoming.parent)
            durable.move(incoming or copy, target)
            return incoming.parent if incoming else None
    except Timeout:
        raise Failure("A server is using {folder}. Stop it first.", folder=folder) from None
    except (OSError, StoreError) as error:
        raise Failure("The backup was not restored ({cause}).", cause=error) from error


def _parts_in(folder: Path) -> list[Path]:
    return [folder / name for name in _PARTS if (folder / name).exists()]


def _owner(folder: Path) -> os.stat_result:
    """The server's user has the old file; or the folder, if root has copied a file in by hand."""
    database = unfinished_restore(folder) or folder / FILE_NAME
    return (database if database.exists() and database.stat().st_uid else folder).stat()


def _give(owner: os.stat_result, *paths: Path) -> None:
    if sys.platform != "win32" and os.geteuid() == 0:
        for path in paths:
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def _new_aside(folder: Path, owner: os.stat_result) -> Path:
    prefix = time.strftime(f"{ASIDE_PREFIX}%Y%m%d-%H%M%S-")
    aside = Path(tempfile.mkdtemp(prefix=prefix, dir=folder))
    _give(owner, aside)
    durable.sync_folder(folder)
    return aside


def _set_aside(files: list[Path], aside: Path) -> None:
    if files and (aside / FILE_NAME).exists():
        raise Failure(
            "{path} has appeared since the old data was set aside. Move it away, and try again.",
            path=files[-1],
        )
    for file in files:
        durable.move(file, aside / file.name)
