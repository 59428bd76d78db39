"""The ssh key of one server. srv.us makes the address from it, so keeping it keeps the link."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from velha_protocol.common.files import replace_file


def prepare(path: Path) -> None:
    if path.exists():
        path.chmod(0o600)  # A copied folder may have lost this, and ssh would pass the key over.
    else:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        key = Ed25519PrivateKey.generate()
        replace_file(path, key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()))
