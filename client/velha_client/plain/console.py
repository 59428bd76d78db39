"""Lines from stdin and to stdout. A thread does the waiting, so the connection never does."""

import asyncio
import io
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from velha_client.play.notices import Notice
from velha_common.charset import encoding_of

MAX_LINE = 4096  # Characters. The rest of a longer line is skipped.
READ_AHEAD = 10_000  # Lines from a pipe, so that its end is seen while they wait for their turn.


class Console:
    def __init__(self) -> None:
        self.is_interactive = sys.stdin is not None and sys.stdin.isatty()
        self.pipe_closed = asyncio.Event()  # Lines may still be waiting to be read.
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._wanted = threading.Semaphore(0 if self.is_interactive else READ_AHEAD)
        self._line_buffer: Callable[[], str] | None = None
        self._is_editing = False

    @contextmanager
    def reading(self) -> Iterator[None]:
        with self._line_editing():
            loop = asyncio.get_running_loop()
            threading.Thread(target=self._read_lines, args=[loop], daemon=True).start()
            yield

    async def read(self) -> str | None:
        """Return the next line, or None when input has ended."""
        if self.pipe_closed.is_set() and self._lines.empty():
            return None
        self._wanted.release()
        return await self._lines.get()

    def say(self, *lines: str) -> None:
        """Append lines. What the player was typing is shown again below them."""
        if not lines:
            return
        shown = self.half_typed()
        print("\n" if shown else "", "\n".join(lines), "\n", shown, sep="", end="", flush=True)
        # Readline echoes from its own thread, so a key pressed meanwhile may be above the lines.
        while (typed := self.half_typed()) != shown:
            print("\n", shown := typed, sep="", end="", flush=True)

    def half_typed(self) -> str:
        return self._line_buffer() if self._line_buffer and self._is_editing else ""

    def show_notice(self, notice: Notice) -> None:
        if notice.is_warning:
            print(f"velha: {notice.text}", file=sys.stderr)
        else:
            self.say(notice.text)

    @contextmanager
    def _line_editing(self) -> Iterator[None]:
        if sys.platform == "win32" or not (self.is_interactive and sys.stdout.isatty()):
            yield
            return
        import termios

        with suppress(ImportError):
            import readline

            self._line_buffer = readline.get_line_buffer
        modes = termios.tcgetattr(sys.stdin)
        try:
            yield
        finally:
            # The thread may be inside readline, which would leave the terminal raw.
            with suppress(termios.error):
                termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)

    def _read_lines(self, loop: asyncio.AbstractEventLoop) -> None:
        lines = self._edited_lines() if self._line_buffer else _raw_lines(self.is_interactive)
        with suppress(RuntimeError):  # The loop has closed.
            while self._wanted.acquire():
                loop.call_soon_threadsafe(self._arrived, line := next(lines, None))
                if line is None and not self.is_interactive:
                    return

    def _arrived(self, line: str | None) -> None:
        self._lines.put_nowait(line)
        if line is None and not self.is_interactive:
            self.pipe_closed.set()

    def _edited_lines(self) -> Iterator[str]:
        with suppress(EOFError, OSError):
            while True:
                self._is_editing = True
                line = input()
                self._is_editing = False
                yield line


def _raw_lines(is_typed: bool) -> Iterator[str]:
    if sys.stdin is None:  # It was closed, and descriptor 0 may be anything by now.
        return
    # Not sys.stdin: a thread that waits inside it holds a lock that Python needs to exit.
    with suppress(OSError), open(0, "rb", closefd=False) as source:
        text = io.TextIOWrapper(
            source, "utf-8" if is_typed else encoding_of(source.peek()), "replace"
        )
        while line := text.readline(MAX_LINE):
            rest = line
            while len(rest) == MAX_LINE and not rest.endswith("\n"):
                rest = text.readline(MAX_LINE)
            yield line.removeprefix("\N{BYTE ORDER MARK}")  # Each of several joined files has one.
