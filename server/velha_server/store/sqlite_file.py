"""Opens the SQLite file: one server at a time, and only a file that this version understands."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from velha_common.errors import Failure
from velha_server.store import durable, rewrites
from velha_server.store.schema import check_current, pending_migrations

FILE_NAME = "velha.db"
LOCK_NAME = "velha.lock"
ASIDE_PREFIX = "before-restore-"  # Of the folders that a restore moves the old data to.
INCOMING_NAME = "restoring.db"  # The backup waits in that folder until the old data is out.
APPLICATION_ID = int.from_bytes(b"VLHA")
# Checking reads every page. Up to this size that is unnoticeable; past it, start-up would grow.
MAX_CHECKED_BYTES = 8 * 1024 * 1024
WAL_BYTES = 4 * 1024 * 1024  # The log grows while anyone reads, and is then cut back to this.

log = logging.getLogger("velha.store")


@contextmanager
def connected(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open the file for a server. Nothing else changes a file's format."""
    with _held(folder) as (db, version, steps):
        with _explained(folder):
            if version and steps:
                _keep_copy(db, folder / f"before-upgrade-format-{version}.db")
            if steps:
                _begin_migration(db, version, steps)
                db.commit()
        yield db


@contextmanager
def connected_to_export(folder: Path) -> Iterator[sqlite3.Connection]:
    """Show a stopped server's file in today's format, by a migration that is never committed."""
    with _held(folder) as (db, version, steps):
        with _explained(folder):
            if not version:
                raise sqlite3.DatabaseError("it is empty")
            _begin_migration(db, version, steps)
        yield db


@contextmanager
def connected_as_admin(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open a file that exists, beside any server that is using it."""
    path = folder / FILE_NAME
    with ExitStack() as stack:
        with _explained(folder):
            if not (version := _inspect(path)):
                raise sqlite3.DatabaseError("it is empty")
            check_current(version, path)
            db = stack.enter_context(_connect(path, timeout=10))
            _prepare(db)
            db.execute("PRAGMA secure_delete = FAST")
        yield db


def unfinished_restore(folder: Path) -> Path | None:
    """Return the backup that a restore has yet to put in place."""
    return next(folder.glob(f"{ASIDE_PREFIX}*/{INCOMING_NAME}"), None)


def check_restored(folder: Path) -> None:
    """In the middle of a restore, the folder may have the old file without its log, or no file."""
    if incoming := unfinished_restore(folder):
        raise Failure(
            "A restore has not finished. Nothing is lost. To finish it, run: "
            'velha admin restore "{backup}" --data "{folder}"',
            backup=incoming.absolute(),
            folder=folder.absolute(),
        )


def database_in(folder: Path) -> Path:
    """For a command that needs a store to be there already."""
    path = folder / FILE_NAME
    try:
        check_restored(folder)
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise Failure(
            "There is no {name} in {folder}. Check --data.", name=FILE_NAME, folder=folder
        ) from None
    except OSError as error:
        raise Failure(
            "Cannot read {path} ({cause}). Run this as the server's user.",
            path=path,
            cause=error.strerror,
        ) from error
    return path


def check_backup(path: Path) -> None:
    """Read every page, and refuse a file that a server would."""
    try:
        if not (version := _inspect(path, is_thorough=True)):
            raise sqlite3.DatabaseError("it is empty")
    except (OSError, sqlite3.Error) as error:
        raise Failure(
            "{path} is not a whole backup of Velha's ({cause}). Nothing was changed.",
            path=path,
            cause=error,
        ) from error
    pending_migrations(version, "", path)


def read_only(path: Path) -> closing[sqlite3.Connection]:
    # A process that is killed as it turns a new or restored file to WAL leaves a journal. Nobody
    # can read the file until SQLite has rolled that back, which is a write.
    mode = "rw" if Path(f"{path}-journal").exists() else "ro"
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True))


def is_in_use(folder: Path) -> bool:
    lock = folder / LOCK_NAME
    if not lock.exists():  # One made by root would keep the server's own user out.
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def size(folder: Path) -> int:
    total = 0
    for name in (FILE_NAME, f"{FILE_NAME}-wal"):
        with suppress(OSError):
            total += (folder / name).stat().st_size
    return total


@contextmanager
def _held(folder: Path) -> Iterator[tuple[sqlite3.Connection, int, list[str]]]:
    """Keep servers out, and yield the database, its format, and the steps that it lacks."""
    path = folder / FILE_NAME
    with ExitStack() as stack:
        with _explained(folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            # `is_in_use` may be holding it for an instant.
            stack.enter_context(FileLock(folder / LOCK_NAME, timeout=0.1))
            check_restored(folder)
            version = _inspect(path) if path.exists() else 0
            steps = pending_migrations(version, "INTEGER PRIMARY KEY", path)
            path.touch(mode=0o600)
            db = stack.enter_context(_connect(path, timeout=2))
            _prepare(db)
        yield db, version, steps


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except Timeout:
        raise Failure(
            "Another server is using {folder}. Stop it, or choose another --data folder.",
            folder=folder,
        ) from None
    except (OSError, sqlite3.OperationalError) as error:
        raise Failure(
            "Cannot keep games in {folder} ({cause}). Check its permissions and free space.",
            folder=folder,
            cause=error,
        ) from error
    except sqlite3.DatabaseError as error:
        raise Failure(
            "{path} is damaged, or is not Velha's ({cause}). It is untouched. "
            "Restore a backup, or move it away to start afresh.",
            path=folder / FILE_NAME,
            cause=error,
        ) from error


def _connect(path: Path, timeout: float) -> closing[sqlite3.Connection]:
    db = sqlite3.connect(path, timeout=timeout, isolation_level=None)
    # Or one damaged row would fail every query that comes across it.
    db.text_factory = lambda data: data.decode(errors="replace")
    return closing(db)


def _inspect(path: Path, *, is_thorough: bool = False) -> int:
    """Return the file's format version, without writing to it."""
    with read_only(path) as db:
        (application,) = db.execute("PRAGMA application_id").fetchone()
        has_tables = db.execute("SELECT 1 FROM sqlite_master").fetchone()
        if has_tables and application != APPLICATION_ID:
            raise sqlite3.DatabaseError("it belongs to another program")
        if is_thorough or path.stat().st_size <= MAX_CHECKED_BYTES:
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(" ".join(verdict.split()))
        return int(db.execute("PRAGMA user_version").fetchone()[0])


def _prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")  # A commit survives a power cut...
    db.execute("PRAGMA fullfsync = ON")  # ...on macOS too.
    db.execute("PRAGMA cache_size = -16384")  # KiB: the rooms of a full server, twice over.
    db.execute("PRAGMA wal_autocheckpoint = 300")  # Pages. Longer checkpoints show in the p99.
    db.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")


def _keep_copy(db: sqlite3.Connection, copy: Path) -> None:
    """The name is fixed, so that a server which fails at each start does not fill the disk."""
    log.info("copying the store to %s, and then upgrading its format", copy)
    draft = copy.with_suffix(".tmp")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(draft)) as target:
            db.backup(target)  # Page by page, so that one damaged row does not stop it.
            target.execute("PRAGMA journal_mode = DELETE")  # Not WAL: a backup is one file.
        durable.move(draft, copy)
    finally:
        draft.unlink(missing_ok=True)


def _begin_migration(db: sqlite3.Connection, version: int, steps: list[str]) -> None:
    """The steps share a transaction, so a failure leaves the file as its release wrote it."""
    reached = version + len(steps)
    stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {reached};"
    db.executescript(f"BEGIN IMMEDIATE; {''.join(steps)} {stamp}")
    for rewrite in rewrites.ALL if steps else ():
        last = 0
        while found := db.execute(rewrite.select.replace("$", "?"), [last]).fetchall():
            db.executemany(rewrite.update.replace("$", "?"), rewrite.changes(found))
            last = found[-1][0]
