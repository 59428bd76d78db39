"""Long work as a generator that yields often, so that its caller can do other things in between."""

from collections.abc import Callable, Generator
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
Sliceable = Generator[None, None, T]


def complete(work: Sliceable[T]) -> T:
    """Run the work to its end, all at once."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result


def call(function: Callable[[*Arguments], Sliceable[T]], *arguments: *Arguments) -> T:
    """Start the work and complete it. Unlike a generator, this can be sent to another process."""
    return complete(function(*arguments))
