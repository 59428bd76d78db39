"""Opens the SQLite file: one server at a time, and only a file that this version understands."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from velha_protocol.errors import Failure
from velha_server.store.schema import pending_migrations

FILE_NAME = "velha.db"
LOCK_NAME = "velha.lock"
APPLICATION_ID = int.from_bytes(b"VLHA")
# Checking reads every page. Up to this size that is unnoticeable; past it, start-up would grow.
MAX_CHECKED_BYTES = 8 * 1024 * 1024
WAL_BYTES = 4 * 1024 * 1024  # The log grows while anyone reads, and is then cut back to this.


@contextmanager
def connected(folder: Path) -> Iterator[sqlite3.Connection]:
    path = folder / FILE_NAME
    with ExitStack() as stack:
        with _explained(folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            # `is_in_use` may be holding it for an instant.
            stack.enter_context(FileLock(folder / LOCK_NAME, timeout=0.1))
            version = _inspect(path) if path.exists() else 0
            steps = pending_migrations(version, "INTEGER PRIMARY KEY", path)
            path.touch(mode=0o600)
            db = stack.enter_context(_connect(path, timeout=2))
            _prepare(db, version, steps)
        yield db


@contextmanager
def connected_as_admin(folder: Path) -> Iterator[sqlite3.Connection]:
    """Open a file that exists, beside any server that is using it."""
    path = folder / FILE_NAME
    with ExitStack() as stack:
        with _explained(folder):
            if not (version := _inspect(path)):
                raise sqlite3.DatabaseError("it is empty")
            if pending_migrations(version, "", path):
                stack.enter_context(connected(folder))  # Refused while an older server runs.
            db = stack.enter_context(_connect(path, timeout=10))
            _prepare(db, version, [])
            db.execute("PRAGMA secure_delete = FAST")
        yield db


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
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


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


def _prepare(db: sqlite3.Connection, version: int, steps: list[str]) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = FULL")  # A commit survives a power cut...
    db.execute("PRAGMA fullfsync = ON")  # ...on macOS too.
    db.execute("PRAGMA cache_size = -16384")  # KiB: the rooms of a full server, twice over.
    db.execute("PRAGMA wal_autocheckpoint = 300")  # Pages. Longer checkpoints show in the p99.
    db.execute(f"PRAGMA journal_size_limit = {WAL_BYTES}")
    for reached, step in enumerate(steps, version + 1):
        stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {reached};"
        db.executescript(f"BEGIN IMMEDIATE; {step} {stamp} COMMIT;")
