"""The folder of a player's own files: identity, preferences, seats and finished games."""

import base64
import hmac
import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock

from velha_protocol.addresses import RelayAddress, ServerAddress
from velha_protocol.errors import Failure


def home() -> Path:
    if chosen := os.getenv("VELHA_HOME"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111 (Path's can raise)
    with suppress(RuntimeError, KeyError):
        if (path := platformdirs.user_data_path("velha", appauthor=False)).is_absolute():
            return path
    raise Failure("This user has no home folder. Set VELHA_HOME to a folder for your files.")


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


def secret_for(server: ServerAddress) -> str:
    """Return this player's identity on a server. No server learns what another one is told."""
    path = home() / "identity.key"
    with explained():
        if not (key := _read_key(path)):
            with FileLock(folder() / "identity.lock"):
                if not (key := _read_key(path)):  # Another terminal may have just made it.
                    write_private(path, key := secrets.token_hex(32).encode())
    # A relayed server is the same one whichever broker leads to it.
    name = RelayAddress(server.ticket) if isinstance(server, RelayAddress) else server
    secret = hmac.digest(key, str(name).encode(), "sha256")
    return base64.urlsafe_b64encode(secret).decode().rstrip("=")


def _read_key(path: Path) -> bytes:
    """An empty file counts as none: everyone who had one would be the same player."""
    key = path.read_bytes().strip() if path.exists() else b""
    return key if key.strip(b"\0\xef\xbb\xbf\xff\xfe \r\n") else b""  # Zeros, or only a BOM.
