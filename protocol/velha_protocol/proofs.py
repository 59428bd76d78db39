"""What a server keeps of a token, and how it proves that without giving it away."""

import hashlib
import hmac


def digest(secret: str) -> str:
    """Hash a token or secret for storage. They are long and random, so a fast hash is safe."""
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


def seat_proof(token_digest: str, nonce: str, ip: str, port: int) -> str:
    """It holds for the server's end of one connection, so it cannot be passed on by another."""
    message = f"velha seat 1|{nonce}|{ip}|{port}".encode()
    return hmac.digest(token_digest.encode(), message, "sha256")[:16].hex()
