"""A host's key and self-signed certificate, and the ticket by which an invite names them."""

import base64
import hashlib
import ssl
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)

from velha_common.errors import Failure
from velha_common.files import replace_file
from velha_protocol.addresses import TICKET_LENGTH


def ticket_of(certificate: bytes) -> str:
    return base64.b32encode(hashlib.sha256(certificate).digest()).decode().lower()[:TICKET_LENGTH]


def load_host(path: Path) -> tuple[bytes, ssl.SSLContext]:
    """Return the certificate, as DER, and its TLS context. The file is made on first use."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0  # No session is resumed, and each ticket would cost a publish.
    try:
        if not path.exists():
            _create(path)
        context.load_cert_chain(path)
        return x509.load_pem_x509_certificate(path.read_bytes()).public_bytes(Encoding.DER), context
    except (OSError, ValueError) as error:
        raise Failure(
            "Cannot use the relay's key {path} ({cause}). Removing it changes the invite.",
            path=path,
            cause=error,
        ) from error


def shared_secret(path: Path) -> bytes:
    """Return what only a host with this key can work out."""
    key = load_pem_private_key(path.read_bytes(), password=None)
    private = key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    return hashlib.sha256(b"velha relay 1 twin " + private).digest()


def guest_context(certificate: bytes) -> ssl.SSLContext:
    """Trust this certificate, and no other."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.load_verify_locations(cadata=certificate)
    return context


def _create(path: Path) -> None:
    key = Ed25519PrivateKey.generate()
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "velha")])
    # Valid for all time, so that neither side's clock matters.
    certificate = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(1970, 1, 2), datetime(9999, 12, 31)
    ).sign(key, None)
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    replace_file(path, private + certificate.public_bytes(Encoding.PEM))
