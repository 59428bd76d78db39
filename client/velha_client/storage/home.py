"""The folder of a player's own files: identity, preferences, seats and finished games."""

import base64
import hmac
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock

from velha_protocol.addresses import Address
from velha_protocol.errors import Failure


def home() -> Path:
    if chosen := os.getenv("VELHA_HOME"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 (Path's can raise)
    return platformdirs.user_data_path("velha", appauthor=False)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(
            "Cannot keep your files in {folder} ({cause}). Set VELHA_HOME to another folder.",
            folder=home(),
            cause=error.strerror,
        ) from error


def folder(name: str = "") -> Path:
    with explained():
        for path in (home(), home() / name):
            path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path


def write_private(path: Path, content: bytes) -> None:
    """Replace a file whole or not at all, readable by its owner alone."""
    with explained():
        descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(descriptor)
            Path(draft).replace(path)
        finally:
            Path(draft).unlink(missing_ok=True)


def secret_for(server: Address) -> str:
    """Return this player's identity on a server. No server learns what another one is told."""
    path = folder() / "identity.key"
    with explained(), FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_private(path, secrets.token_hex(32).encode())
        key = path.read_bytes().strip()
    secret = hmac.digest(key, str(server).encode(), "sha256")
    return base64.urlsafe_b64encode(secret).decode().rstrip("=")
