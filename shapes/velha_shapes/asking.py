"""Asks a person at a terminal for a figure, and asks again after a mistake."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from velha_common.errors import Failure
from velha_shapes.figure import BadDimension, Figure, find_kind, parse_size, symbol_width
from velha_shapes.outlines import Kind

T = TypeVar("T")

_SHAPE = "Shape (Q square, R rectangle, P parallelogram, L rhombus, C cross)"


def ask_for_figure(largest: int) -> Figure:
    """The first answer may have the sizes too, as on the command line."""
    kind, sizes = _ask(_SHAPE, partial(_kind_and_sizes, largest=largest))
    char = _ask("Character (Enter for *)", _symbol)
    for dimension in kind.dimensions[len(sizes) :]:
        sizes.append(_ask(dimension.capitalize(), partial(parse_size, dimension, largest=largest)))
    return Figure(kind, char, tuple(sizes))


def _ask(question: str, parse: Callable[[str], T]) -> T:
    while True:
        print(f"{question}: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline()):
            print(file=sys.stderr)
            raise Failure("The input ended before the figure did.")
        try:
            return parse(line.decode(errors="replace").strip())
        except Failure as failure:
            print(failure, file=sys.stderr)


def _kind_and_sizes(text: str, largest: int) -> tuple[Kind, list[int]]:
    name, *words = text.split() or [""]
    kind = find_kind(name)
    if len(words) > len(kind.dimensions):
        wanted = " and a ".join(kind.dimensions)
        raise BadDimension("A {kind} takes only a {wanted}.", kind=kind.name, wanted=wanted)
    given = zip(kind.dimensions, words, strict=False)
    return kind, [parse_size(dimension, word, largest) for dimension, word in given]


def _symbol(text: str) -> str:
    symbol_width(char := text or "*")
    return char
