"""Takes a terminal's reports out of its input, such as a late reply to another program.

Textual passes on a sequence that it does not know as typed keys, and digits play moves.
"""

import re
from collections.abc import Callable

# ECMA-48's control sequences, with the minus that some mice send, and its control strings. The
# Linux console's function keys (ESC [ [ A) and the oldest mouse reports (ESC [ M) go on past their
# final byte, and are left to Textual.
_SEQUENCE = r"\x1b\[(?![\[M])[ -?]*"
_STRING = r"\x1b[\]PX^_][^\x07\x1b]*"
_WHOLE = re.compile(rf"{_SEQUENCE}[@-~]|{_STRING}(?:\x07|\x1b\\)")
_UNFINISHED = re.compile(rf"(?:{_SEQUENCE}|{_STRING}\x1b?|\x1b)\Z")


class ReportFilter:
    def __init__(self, is_wanted: Callable[[str], bool]) -> None:
        self._is_wanted = is_wanted
        self._held = ""

    def feed(self, text: str) -> str:
        """Return the text without unwanted sequences. One that is unfinished is held back."""
        ready = self.release() + text
        if unfinished := _UNFINISHED.search(ready):
            ready, self._held = ready[: unfinished.start()], unfinished[0]
        return _WHOLE.sub(lambda found: found[0] if self._is_wanted(found[0]) else "", ready)

    def release(self) -> str:
        """After a silence, what was held back is a key, such as Esc."""
        held, self._held = self._held, ""
        return held
