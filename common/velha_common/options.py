"""Helpers for declaring a command's options."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def together(*options: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda c, option: option(c), reversed(options), command)


def bundle(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Add `options`, and pass the command what `build` makes of the values that it takes."""
    keys = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def call(**values: object) -> object:
            built = build(**{key: values.pop(key) for key in keys if key in values})
            return command(**values, **{name: built})

        return together(*options)(call)

    return decorate


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
