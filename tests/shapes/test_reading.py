import io

import pytest

from velha_common.errors import Failure
from velha_shapes import reading
from velha_shapes.figure import BadCharacter, BadDimension, BadShape

CLEAN = "R\né\n4\n3\n"


def read(data, at_a_time=4096):
    source = io.BytesIO(data)
    values = reading.values(lambda size: source.read(min(size, at_a_time)))
    figure = reading.read_figure(values, 1000)
    return figure.kind.letter, figure.char, figure.sizes


@pytest.mark.parametrize("at_a_time", [1, 4096])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.strip(),
        CLEAN.replace("\n", "\r\n"),
        "R\ré\r4\r3",
        "\n R\t\n\n\xa0é \n04\n+3 \n\n",
    ],
)
def test_files_as_people_save_them(text, encoding, at_a_time):
    assert read(text.encode(encoding), at_a_time) == ("R", "é", (4, 3))


@pytest.mark.parametrize("data", [b"Q\r\n\xe9\r\n3\r\n\x1a", b"Q\n\xc3\xa9\n3\nfim \xe7\n"])
def test_what_follows_a_figure_does_not_change_its_encoding(data):
    assert read(data, 4096) == ("Q", "é", (3,))


@pytest.mark.parametrize(
    ("text", "error"),
    [
        *((text, BadShape) for text in ("", "q\n*\n3", "square\n*\n3", "X\n*\n1", "Q * 3")),
        *(
            (f"Q\n*\n{size}", BadDimension)
            for size in ("", 2, 1001, -3, 3.5, "x", "1_0", "9" * 9000)
        ),
        ("R\n*\n3\n", BadDimension),
        ("Q\n", BadDimension),
        ("Q\n**\n3", BadCharacter),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_input(text, error):
    with pytest.raises(error):
        read(text.encode())


def test_endless_input_is_refused():
    with pytest.raises(Failure, match="64 KiB"):
        next(reading.values(lambda size: b" " * size))


def test_a_block_in_a_short_input_is_read_as_utf_8():
    assert read("Q\n█\n3".encode()) == ("Q", "█", (3,))
