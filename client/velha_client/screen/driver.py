"""Textual's driver for Unix, made to outlast bytes that are not UTF-8, and a closed terminal."""

import codecs
import os
import select
from contextlib import suppress
from typing import IO, Any

from textual._xterm_parser import XTermParser  # The only way to replace the driver's reading.
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Resize
from textual.message import Message
from textual.messages import InBandWindowResize

from velha_protocol.common.decoding import OR_WINDOWS_1252

QUIET_SECONDS = 0.1  # After this long, a byte that could start a character stands alone.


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


class TolerantDriver(LinuxDriver):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._file = _Output(self._file)  # type: ignore[assignment, arg-type]
        self._is_reading = False

    def resume_application_mode(self) -> None:
        # SIGSTOP gives no chance to suspend, and Textual would start its threads a second time.
        if self._is_reading:
            self.suspend_application_mode()
            self.send_message(self.SignalResume())  # Which has the screen drawn again.
        super().resume_application_mode()

    def run_input_thread(self) -> None:
        self._is_reading = True
        self._read_input()
        self._is_reading = False

    def _read_input(self) -> None:
        parser = XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")(OR_WINDOWS_1252).decode
        while not self.exit_event.is_set():
            data = b""
            if select.select([self.fileno], [], [], QUIET_SECONDS)[0]:
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    return self._hang_up()
            for char in decode(data, final=not data):
                try:
                    for message in parser.feed(char):
                        # A size in the input is not trusted: SIGWINCH gives the real one. Nor is
                        # the mouse asked for pixels, which Textual would divide by that size.
                        if not isinstance(message, Resize | InBandWindowResize):
                            self.process_message(message)
                    parser.mouse_pixels = False
                except (ValueError, ArithmeticError):  # A sequence with an impossible number.
                    parser = XTermParser()
            for message in parser.tick():
                self.process_message(message)
        return None

    def _hang_up(self) -> None:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for output in (1, 2):
            os.dup2(nowhere, output)
        self.send_message(HungUp())
