"""A pseudo-terminal: type at a command, and wait for what it shows."""

import asyncio
import os
import re
import sys

import pytest

from tests.support.processes import SCRIPTS
from tests.support.wire import PATIENCE

termios = pytest.importorskip("termios")

# Makes the terminal the controlling one, as a shell's would be, so that Ctrl-C can be a signal.
LOGIN = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"


class Terminal:
    def __init__(self):
        self._keyboard, self.device = os.openpty()
        termios.tcsetwinsize(self.device, (24, 80))
        self._first_modes = self.modes
        self._raw = b""
        self._unmatched_from = 0
        self._more = asyncio.Event()
        asyncio.get_running_loop().add_reader(self._keyboard, self._read)

    async def start(self, *arguments, command="velha"):
        self.child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", LOGIN, SCRIPTS / command, *arguments),
            stdin=self.device,
            env={**os.environ, "TERM": "xterm-256color", "COLUMNS": "80", "LINES": "24"},
        )

    @property
    def modes(self):
        return termios.tcgetattr(self._keyboard)

    @property
    def output(self):
        return self._raw.decode(errors="ignore")

    def _read(self):
        self._raw += os.read(self._keyboard, 1 << 16)
        self._more.set()

    def type(self, text):
        os.write(self._keyboard, text.encode() if isinstance(text, str) else text)

    async def expect(self, pattern):
        try:
            async with asyncio.timeout(PATIENCE):
                while not (match := re.compile(pattern).search(self.output, self._unmatched_from)):
                    self._more.clear()
                    await self._more.wait()
        except TimeoutError:
            pytest.fail(f"No {pattern!r} in {self.output[-2000:]!r}")
        self._unmatched_from = match.end()

    async def ending(self):
        """Check that the terminal is as it was. Return the status, and what stays on the screen."""
        status = await asyncio.wait_for(self.child.wait(), PATIENCE)
        os.write(self.device, b"<end>")
        await self.expect("<end>")
        assert self.modes == self._first_modes
        switches = dict(re.findall(r"\x1b\[\?(\d+)([hl])", self.output))
        assert {mode for mode, state in switches.items() if state == "h"} <= {"7", "25"}
        assert switches.get("25", "h") == "h", "the cursor is hidden"
        assert "Traceback" not in self.output
        return status, self.output.rpartition("\x1b[?1049l")[2]

    async def close(self):
        if self.child.returncode is None:
            self.child.kill()
        await self.child.wait()
        self.hang_up()

    def hang_up(self):
        if self._keyboard:
            asyncio.get_running_loop().remove_reader(self._keyboard)
            os.close(self._keyboard)
            os.close(self.device)
            self._keyboard = None
