"""Draws QR codes for the web page, which has no library to do it with."""

from velha_protocol.replies import QrCode


def draw(text: str) -> QrCode:
    import segno  # Most servers are never asked.

    # Choosing the best mask would take most of the time, and a screen is easy to scan with any.
    matrix = segno.make_qr(text, error="l", mask=0).matrix
    return QrCode(["".join(map(str, row)) for row in matrix])
