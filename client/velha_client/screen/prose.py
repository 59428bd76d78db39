"""Tells commands from prose, for a player who types without having opened the chat."""

import asyncio
import time
from collections.abc import Callable

from textual import events

PAUSE_SECONDS = 1.0  # A gap this long ends a run of prose.
ALONE_SECONDS = 0.4  # A letter with no other this soon after it does not start a word.


class ProseGuard:
    def __init__(self) -> None:
        self._stray_at = -PAUSE_SECONDS
        self._has_word = False
        self._waiting: asyncio.TimerHandle | None = None

    @property
    def is_in_word(self) -> bool:
        """Whether a letter that means nothing here has just been typed."""
        return time.monotonic() - self._stray_at < PAUSE_SECONDS

    @property
    def is_in_sentence(self) -> bool:
        return self.is_in_word and self._has_word

    def before(self, event: events.Key) -> None:
        if self._waiting and event.is_printable:
            self.cancel()

    def after(self, event: events.Key, is_command: bool) -> None:
        char = event.character or ""
        if not event.is_printable:
            self._stray_at = -PAUSE_SECONDS
        elif self.is_in_word or (char.isalpha() and not is_command):
            self._has_word = self.is_in_sentence or char == " "
            self._stray_at = time.monotonic()

    def if_alone(self, act: Callable[[], object]) -> Callable[[], None]:
        """Return a key's action that acts only if the letter turns out not to be part of a word."""

        def wait() -> None:
            if not self.is_in_word:
                self._waiting = asyncio.get_running_loop().call_later(ALONE_SECONDS, act)

        return wait

    def cancel(self) -> None:
        if self._waiting:
            self._waiting.cancel()
            self._waiting = None
