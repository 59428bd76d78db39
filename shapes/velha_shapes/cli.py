"""The `shapes` command. Networking is imported only where it is used, to start fast."""

import argparse
import os
import sys
from contextlib import suppress

from velha_common.errors import Failure
from velha_common.output import write_bytes
from velha_protocol.limits import DEFAULT_PORT
from velha_shapes import asking, reading
from velha_shapes.figure import (
    MAX_SERVED_SIZE,
    MAX_SIZE,
    BadDimension,
    BadShape,
    Figure,
    find_kind,
    parse_size,
    symbol_width,
)

_EXAMPLES = """\
shapes: square (Q), rhombus (L) and cross (C) take a side;
        rectangle (R) and parallelogram (P) take a width, then a height

examples:
  shapes square 5
  shapes P 8 4 --char '#'
  shapes losango 6 --server localhost
  printf 'C\\n+\\n4\\n' | shapes     letter, character and sizes, one a line
  shapes serve --port 7333        draw for others
"""


def main() -> int:
    try:
        if sys.argv[1:2] == ["serve"]:
            _serve(sys.argv[2:])
        else:
            _draw(sys.argv[1:])
    except Failure as failure:
        print(f"shapes: {failure}", file=sys.stderr)
        return 1
    except OSError as error:
        # Whatever is still buffered would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"shapes: {error.strerror}", file=sys.stderr)
            return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _serve(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="shapes serve", description="Serve drawings.")
    parser.add_argument("--host", help="address to listen on (default: all)")
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 picks a free one")
    options = parser.parse_args(arguments)
    if not 0 <= options.port <= 65535:
        parser.error("--port must be from 0 to 65535")
    from velha_net.aio import run
    from velha_shapes.server import serve

    run(serve(options.host, options.port))


def _draw(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="shapes",
        description="Draw an outline. With no KIND, read one from standard input.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("kind", nargs="?", metavar="KIND", help="letter, English or Portuguese")
    parser.add_argument("sizes", nargs="*", metavar="SIZE", help="3 to 1000; to 200 on a server")
    parser.add_argument("--char", metavar="C", help="one visible symbol (default: *)")
    parser.add_argument("--server", help="have this server draw it")
    parser.add_argument(
        "--ca", metavar="FILE", default=os.getenv("VELHA_CA"), help="also trust this authority"
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    options = parser.parse_intermixed_args(arguments)
    if options.version:
        from importlib.metadata import version

        _print(f"shapes {version('velha')}\n")
        return
    largest = MAX_SIZE if options.server is None else MAX_SERVED_SIZE
    if options.kind is not None:
        figure = _figure_from_arguments(parser, options, largest)
    elif options.char is not None:
        parser.error("--char needs a KIND; on standard input the character is the second line")
    elif os.isatty(0):
        figure = asking.ask_for_figure(largest)
    else:
        figure = _figure_from_input(largest)
    if options.server is None:
        _print(figure.draw())
    else:
        from velha_net.aio import run
        from velha_shapes.remote import fetch

        _print(run(fetch(figure, options.server, options.ca)))


def _figure_from_arguments(
    parser: argparse.ArgumentParser, options: argparse.Namespace, largest: int
) -> Figure:
    try:
        kind = find_kind(options.kind)
    except BadShape as error:
        parser.error(str(error))
    if len(options.sizes) != len(kind.dimensions):
        wanted = " and a ".join(kind.dimensions)
        if len(options.sizes) < len(kind.dimensions):
            parser.error(f"a size is missing: a {kind.name} takes a {wanted}")
        parser.error(f"a {kind.name} takes a {wanted}; the character goes after --char")
    given = zip(kind.dimensions, options.sizes, strict=True)
    sizes = tuple(parse_size(dimension, text, largest) for dimension, text in given)
    char = "*" if options.char is None else options.char
    symbol_width(char)
    return Figure(kind, char, sizes)


def _figure_from_input(largest: int) -> Figure:
    # Not os.read: on a Windows console it gives OEM bytes, where `open` gives UTF-8.
    values = reading.values(open(0, "rb", buffering=0, closefd=False).read)  # noqa: SIM115
    try:
        figure = reading.read_figure(values, largest)
    except (BadShape, BadDimension) as error:
        _print("Objeto incorreto.\n" if isinstance(error, BadShape) else "Dimensao incorreta.\n")
        raise
    # Only a file can be looked into without waiting for more.
    with suppress(Failure):
        if sys.stdin.seekable() and next(values, None):
            print("shapes: drew the first figure, and ignored what follows it", file=sys.stderr)
    return figure


def _print(text: str) -> None:
    write_bytes(text.encode())
