"""The folder of a player's own files: identity, preferences, seats and finished games."""

import base64
import hmac
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from velha_common.errors import Failure
from velha_common.files import replace_file, user_folder
from velha_protocol.addresses import ServerAddress, identity_of


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure(
            "Cannot keep your files in {folder} ({cause}). Set VELHA_HOME to another folder.",
            folder=user_folder(),
            cause=error.strerror,
        ) from error


def folder(name: str = "") -> Path:
    with explained():
        for path in (user_folder(), user_folder() / name):
            path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path


def write_private(path: Path, content: bytes) -> None:
    with explained():
        replace_file(path, content)


def secret_for(server: ServerAddress) -> str:
    """Return this player's identity on a server. No server learns what another one is told."""
    path = user_folder() / "identity.key"
    with explained():
        if not (key := _read_key(path)):
            with FileLock(folder() / "identity.lock"):
                if not (key := _read_key(path)):  # Another terminal may have just made it.
                    write_private(path, key := secrets.token_hex(32).encode())
    secret = hmac.digest(key, str(identity_of(server)).encode(), "sha256")
    return base64.urlsafe_b64encode(secret).decode().rstrip("=")


def _read_key(path: Path) -> bytes:
    """An empty file counts as none: everyone who had one would be the same player."""
    key = path.read_bytes().strip() if path.exists() else b""
    return key if key.strip(b"\0\xef\xbb\xbf\xff\xfe \r\n") else b""  # Zeros, or only a BOM.
