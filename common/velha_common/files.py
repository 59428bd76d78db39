"""The user's folder, and replacing a file whole."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from velha_common.errors import Failure


def user_folder() -> Path:
    if chosen := os.getenv("VELHA_HOME"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 (Path's can raise)
    with suppress(RuntimeError, KeyError):
        if (path := platformdirs.user_data_path("velha", appauthor=False)).is_absolute():
            return path
    raise Failure("This user has no home folder. Set VELHA_HOME to a folder for your files.")


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all, readable by its owner alone."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
