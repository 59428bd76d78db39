"""`screen/driver.py` replaces a method of Textual's, and so needs two of its private names.

If this fails after an upgrade, compare that method with ours, and only then change the digest.
"""

import hashlib
import inspect
import re
from pathlib import Path

from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

ROOT = Path(__file__).parents[3]


def test_the_method_that_we_replace_has_not_changed():
    source = inspect.getsource(LinuxDriver.run_input_thread)
    assert hashlib.sha256(source.encode()).hexdigest()[:16] == "d796af6d69db337d"


def test_the_driver_still_writes_to_the_file_that_we_wrap():
    assert "self._file = sys.__stderr__" in inspect.getsource(LinuxDriver.__init__)
    assert "WriterThread(self._file)" in inspect.getsource(LinuxDriver.start_application_mode)


def test_the_parser_is_still_fed_and_ticked_as_we_do():
    parser = XTermParser()
    messages = [message for char in "a\x1b[A" for message in parser.feed(char)]
    assert [message.key for message in (*messages, *parser.tick())] == ["a", "up"]


def test_no_other_file_imports_a_private_module():
    private = re.compile(r"^\s*(from|import) [\w.]+\._[a-z]", re.MULTILINE)
    sources = ROOT.glob("*/velha_*/**/*.py")
    assert [path.name for path in sources if private.search(path.read_text("utf-8"))] == [
        "driver.py"
    ]
