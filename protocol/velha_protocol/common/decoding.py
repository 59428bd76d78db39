"""Reads a terminal that does not send UTF-8. Nearly all such terminals send Latin-1."""

import codecs

LATIN_1_FALLBACK = "velha-latin-1"  # For the `errors` of a UTF-8 decoder.


def _read_as_latin_1(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(LATIN_1_FALLBACK, _read_as_latin_1)
