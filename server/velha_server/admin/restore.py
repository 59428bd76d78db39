"""Puts a backup in the place of a SQLite store. Nothing is deleted."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from velha_protocol.errors import Failure
from velha_server.admin.scratch import scratch_in
from velha_server.store.base import StoreError
from velha_server.store.sqlite_copy import copy_database
from velha_server.store.sqlite_file import FILE_NAME, LOCK_NAME, check_backup

# SQLite would replay the old log over the backup, so the three go together.
_PARTS = (FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm")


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
            if old := [folder / name for name in _PARTS if (folder / name).exists()]:
                confirm()
            copy_database(backup, copy := scratch / FILE_NAME)
            _give(owner, copy)
            aside = _set_aside(old, owner) if old else None
            copy.replace(target)
            return aside
    except Timeout:
        raise Failure("A server is using {folder}. Stop it first.", folder=folder) from None
    except (OSError, StoreError) as error:
        raise Failure("The backup was not restored ({cause}).", cause=error) from error


def _owner(folder: Path) -> os.stat_result:
    """The server's user has the old file; or the folder, if root has copied a file in by hand."""
    database = folder / FILE_NAME
    return (database if database.exists() and database.stat().st_uid else folder).stat()


def _give(owner: os.stat_result, *paths: Path) -> None:
    if sys.platform != "win32" and os.geteuid() == 0:
        for path in paths:
            os.chown(path, owner.st_uid, owner.st_gid, follow_symlinks=False)


def _set_aside(files: list[Path], owner: os.stat_result) -> Path:
    prefix = time.strftime("before-restore-%Y%m%d-%H%M%S-")
    aside = Path(tempfile.mkdtemp(prefix=prefix, dir=files[0].parent))
    for file in files:
        file.replace(aside / file.name)
    _give(owner, aside)
    return aside
