"""Long work as a generator that yields often, so that its caller can do other things in between."""

from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Sliceable = Generator[None, None, T]


def complete(work: Sliceable[T]) -> T:
    """Run the work to its end, all at once."""
    try:
        while True:
            next(work)
    except StopIteration as end:
        result: T = end.value
        return result
