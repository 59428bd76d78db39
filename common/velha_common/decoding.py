"""Text from files and terminals, in whatever people saved or typed it.

That is UTF-8, unless its first bytes show UTF-16 or UTF-32. A byte that does not fit is read as
Windows-1252, which covers Latin-1. A detector such as charset-normalizer would not serve: on input
this short it takes a UTF-8 █ for Windows-1252.
"""

import codecs

OR_WINDOWS_1252 = "velha-or-windows-1252"  # For the `errors` of a decoder.

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, is_complete: bool = True) -> str:
    """Read text from its start. Unless it `is_complete`, half a last character is left out."""
    decoder = codecs.getincrementaldecoder(_encoding(data))(OR_WINDOWS_1252)
    return decoder.decode(data, is_complete).removeprefix("\N{BYTE ORDER MARK}")


def _encoding(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return encoding
    # The first character is ASCII, so UTF-16 with no BOM has a zero beside it.
    return {0: "utf-16-be", 1: "utf-16-le"}.get(data[:2].find(0), "utf-8")


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(OR_WINDOWS_1252, _read_as_windows_1252)
