"""What the player should know that is no event in the room: a full disk, a new rating."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from velha_client.text.failures import explain
from velha_common.errors import Failure


class Notice(NamedTuple):
    text: str
    is_warning: bool


class Notices(asyncio.Queue[Notice]):
    def __init__(self) -> None:
        super().__init__()
        self._warned: set[str] = set()

    def tell(self, text: str) -> None:
        self.put_nowait(Notice(text, is_warning=False))

    def warn(self, text: str) -> None:
        self.put_nowait(Notice(text, is_warning=True))

    @contextmanager
    def warning_on_failure(self) -> Iterator[None]:
        """Let the game go on past a Failure, and warn of each only once."""
        try:
            yield
        except Failure as failure:
            if (text := explain(failure)) not in self._warned:
                self._warned.add(text)
                self.warn(text)
