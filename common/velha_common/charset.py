"""The encoding of a file or a pipe."""

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def encoding_of(start: bytes) -> str:
    """After a start that is ASCII, or is not text, the rest is most likely UTF-8."""
    import chardet  # Here, since it takes longer to load than `shapes` takes to draw.

    encoding = chardet.detect(start, include_encodings=_ENCODINGS)["encoding"]
    return "utf-8" if encoding is None or encoding == "ascii" else encoding
