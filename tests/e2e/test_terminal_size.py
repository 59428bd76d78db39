"""The full screen takes its size from the terminal, whatever COLUMNS and LINES say."""

import asyncio
import os
import re
import shutil
import signal

from tests.support.processes import SCRIPTS
from tests.support.terminal import Terminal, termios


async def test_the_real_size_wins_at_the_start_and_after_a_resize_and_ctrl_z(stack):
    terminal = Terminal()
    await terminal.start("COLUMNS=160", "LINES=50", SCRIPTS / "velha", command=shutil.which("env"))
    stack.push_async_callback(terminal.close)

    async def drawn_at(rows, columns):
        """Wait until the whole screen is drawn: so many rows, and the last one so wide."""
        styles = r"(?:\x1b\[[\d;]*m)*"
        await terminal.expect(
            rf"\x1b\[{rows};1H(?:{styles}[^\x1b\r\n]){{{columns}}}{styles}\x1b\[\d+;\d+H"
        )

    await drawn_at(24, 80)
    termios.tcsetwinsize(terminal.device, (30, 100))
    await drawn_at(30, 100)

    terminal.type("\x1a")
    await asyncio.to_thread(os.waitid, os.P_PID, terminal.child.pid, os.WSTOPPED | os.WNOWAIT)
    termios.tcsetwinsize(terminal.device, (35, 90))
    terminal.child.send_signal(signal.SIGCONT)
    await drawn_at(35, 90)
    assert max(map(int, re.findall(r"\x1b\[(\d+);\d+H", terminal.output))) == 35
