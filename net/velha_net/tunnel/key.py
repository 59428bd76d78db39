"""The ssh key of one server. srv.us makes the address from it, so keeping it keeps the link."""

from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from velha_common.errors import Failure
from velha_common.files import replace_file
from velha_net.tunnel.permissions import make_private


def prepare(path: Path) -> None:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            key = Ed25519PrivateKey.generate()
            pem = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption())
            replace_file(path, pem)
        make_private(path)  # ssh ignores a key that others may read, as in a copied folder.
    except OSError as error:
        raise Failure(
            "Cannot keep the link's key in {path} ({cause}).", path=path, cause=error.strerror
        ) from error
