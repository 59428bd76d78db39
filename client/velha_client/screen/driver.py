"""Textual's driver for Unix, made to outlast bytes that are not UTF-8, and a closed terminal."""

import asyncio
import codecs
import os
import select
import signal
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from textual._xterm_parser import XTermParser  # The only way to replace the driver's reading.
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Resize
from textual.message import Message
from textual.messages import InBandWindowResize

from velha_client.screen.reports import ReportFilter

QUIET_SECONDS = 0.1  # After this long, a byte that could start a character stands alone.
_PASTE_MARKS = ("\x1b[200~", "\x1b[201~")


class HungUp(Message):
    """The terminal has gone."""


class _Output:
    """Textual's writer thread dies on an error, and the app then blocks on its full queue."""

    def __init__(self, file: IO[str]) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._file.flush()


class InputReader:
    """Turns a terminal's text into keys, clicks and pastes."""

    def __init__(self) -> None:
        self._parser = XTermParser()
        self._reports = ReportFilter(_is_wanted)

    def read(self, text: str, *, is_silent: bool) -> Iterator[Message]:
        if text := self._reports.feed(text):
            yield from self._parser.feed(text)
        if is_silent and (held := self._reports.release()):
            spare = XTermParser()
            yield from spare.feed(held)
            yield from spare.feed("")  # The end of its input, so that it waits for no more.
        yield from self._parser.tick()


def _is_wanted(sequence: str) -> bool:
    """Ask a spare parser what it would make of the sequence."""
    try:
        messages = list(XTermParser().feed(sequence))
    except (ValueError, ArithmeticError):  # It has an impossible number.
        return False
    if not messages:
        return sequence in _PASTE_MARKS
    # A size in the input is not trusted: SIGWINCH gives the real one. Nor is the mouse asked for
    # pixels, which Textual would divide by that size.
    is_size = isinstance(messages[0], Resize | InBandWindowResize)
    is_spelled_out = len(messages) >= len(sequence) / 2  # As a long one is, a key for each byte.
    return not (is_size or is_spelled_out)


class TolerantDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Output(self._file)  # type: ignore[assignment, arg-type]
        self._is_reading = self._is_suspended = False
        # A signal's handler may interrupt a write, and would then wait for ever for its lock.
        # So whatever stops the writer runs from the event loop.
        self._event_loop = asyncio.get_running_loop()
        if callable(suspend := signal.getsignal(signal.SIGTSTP)):
            self._event_loop.add_signal_handler(signal.SIGTSTP, suspend, signal.SIGTSTP, None)

    def suspend_application_mode(self) -> None:
        super().suspend_application_mode()
        self._is_suspended = True

    def resume_application_mode(self) -> None:
        """Textual calls this at every SIGCONT, which also follows SIGSTOP and a hang-up."""
        if self._is_suspended:
            super().resume_application_mode()
        elif self._is_reading:
            self._event_loop.call_soon_threadsafe(self._start_again)

    def _start_again(self) -> None:
        """SIGSTOP gave no chance to suspend, and the shell has had the terminal since."""
        if self._is_reading:
            self.suspend_application_mode()
            self.send_message(self.SignalResume())  # Which has the screen drawn again.
            self.resume_application_mode()

    def run_input_thread(self) -> None:
        self._is_reading, self._is_suspended = True, False
        self._read_input()
        self._is_reading = False

    def _read_input(self) -> None:
        reader = InputReader()
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], QUIET_SECONDS)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    return self._hang_up()
            text = decode(data, final=not data)
            for message in reader.read(text, is_silent=not data):
                self.process_message(message)
        return None

    def _hang_up(self) -> None:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for output in (1, 2):
            os.dup2(nowhere, output)
        self.send_message(HungUp())
