"""A hidden folder for a copy that is not whole yet."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = ".velha-backup-"
_LOCK_NAME = "in-use"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """First remove those that a killed command left there. One that is in use is locked."""
    for stale in folder.glob(f"{_PREFIX}*/"):
        with suppress(OSError):  # Which a lock that is held raises too.
            with FileLock(stale / _LOCK_NAME, timeout=0):
                pass
            shutil.rmtree(stale)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=folder) as name:
        scratch = Path(name).absolute()
        with FileLock(scratch / _LOCK_NAME):
            yield scratch
