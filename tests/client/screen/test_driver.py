"""What `screen/driver.py` relies on in Textual, tried with a bare app on a pseudo-terminal."""

import asyncio
import re
import signal
from pathlib import Path

import pytest

from tests.support.terminal import Terminal
from tests.support.wire import PATIENCE

ROOT = Path(__file__).parents[3]
APP = """
import os, sys
from textual import events
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from velha_client.screen.driver import TolerantDriver

class Recorder(App):
    heard = []

    def on_ready(self):
        self.bell()

    async def on_event(self, event):
        if isinstance(event, events.Key | events.MouseDown | events.Paste | events.AppBlur):
            self.heard.append(repr(event))
            if getattr(event, "key", None) == "escape":
                self.exit()
        else:
            await super().on_event(event)

    def on_hung_up(self):
        os.dup2(os.open(os.devnull, os.O_RDONLY), 2)  # Writes fail, as before we had noticed.
        for _ in range(1000):  # More than Textual queues for its writer.
            self.bell()
        os._exit(7)

app = Recorder(driver_class=globals()[sys.argv[1]])
app.run()
print("heard", *app.heard, sep="\\n")
sys.exit(app.return_code)
"""


@pytest.fixture
def start(stack):
    async def start_app(driver):
        terminal = Terminal()
        await terminal.start("-c", APP, driver, command="python")
        stack.push_async_callback(terminal.close)
        await terminal.expect("\a")
        return terminal

    return start_app


async def heard(terminal, typed):
    """Esc comes last, and only a silence tells it from the start of a sequence."""
    terminal.type(typed + b"\x1b")
    status, left = await terminal.ending()
    assert status == 0
    return re.findall(r"^\w+\(.*\)", left, re.MULTILINE)


async def test_ordinary_input_is_read_as_textuals_own_driver_reads_it(start):
    typed = "aç\r\x1b[A\x1bOP\x1b[97;5u\x1b[<0;10;5M\x1b[O\x1b[200~12 ç\x1b[201~".encode()
    ours = await heard(await start("TolerantDriver"), typed)
    assert ours == await heard(await start("LinuxDriver"), typed)
    assert len(ours) == 10


async def test_textual_reads_through_us_so_reports_and_bad_bytes_do_no_harm(start):
    keys = await heard(await start("TolerantDriver"), b"\x1b[6;20;10t\xffa")
    assert [re.match(r"Key\(key='(\w+)'", key)[1] for key in keys] == [
        "replacement_character",
        "a",
        "escape",
    ]


async def test_textual_writes_through_us_so_a_closed_terminal_blocks_nothing(start):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The child inherits it.
    try:
        terminal = await start("TolerantDriver")
    finally:
        signal.signal(signal.SIGHUP, before)
    terminal.hang_up()
    assert await asyncio.wait_for(terminal.child.wait(), PATIENCE) == 7


def test_no_other_file_imports_a_private_module():
    private = re.compile(r"^\s*(from|import) [\w.]+\._[a-z]", re.MULTILINE)
    sources = ROOT.glob("*/velha_*/**/*.py")
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == [
        "driver.py"
    ]
