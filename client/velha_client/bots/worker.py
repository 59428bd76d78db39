"""The program that runs one bot. It answers each line of JSON from its parent with another."""

import math
import operator
import os
import random
import reprlib
import signal
import subprocess
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from importlib.util import decode_source
from pathlib import Path
from queue import SimpleQueue
from types import FrameType, ModuleType
from typing import Any, Literal, get_args

import msgspec

from velha_client.game import Game, timed_game
from velha_common.text import excerpt, printable
from velha_game import engine
from velha_game.clock import Clock
from velha_game.position import Position
from velha_game.slicing import complete
from velha_protocol.replies import Cell
from velha_protocol.requests import BotLevel

WHERE = b"where\n"  # Asks which line is running.


Place = tuple[str, int]  # A file, as a path from the bot's folder, and a line of it.
# This is how `multiprocessing` names a script that it loads again, which it must, under `spawn`.
_MODULE_NAME = "__mp_main__"
_PACKAGES = ("velha_client", "velha_common", "velha_game", "velha_net", "velha_protocol")


class Question(msgspec.Struct):
    """Asks for a move; or, with no position, to load the bot."""

    seed: str | None  # With none, `random` takes one from the system.
    position: Position | None = None
    clock: Clock | None = None


class Report(msgspec.Struct):
    kind: Literal[
        "ready",
        "ok",
        "running",
        "raised",
        "not_text",
        "no_choose",
        "not_a_pair",
        "outside",
        "ended",
    ]
    place: Place | None = None
    detail: str = ""
    move: Cell | None = None


def kill_with_children(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


class Worker:
    def __init__(self, source: str) -> None:
        """`source` is a built-in level, or a file's absolute path."""
        self._source = source
        self._own_file = partial(_own_file, source)
        self._choose: Callable[[Game], object]
        self._frame: FrameType | None = None
        self._questions: SimpleQueue[bytes] = SimpleQueue()
        # The pipes move aside, so that the bot's `input` and `print` cannot reach them.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr  # Which can encode any text.

    def run(self) -> None:
        threading.Thread(target=self._listen, args=[threading.get_ident()], daemon=True).start()
        self._send(Report("ready"))
        while True:
            question = msgspec.json.decode(self._questions.get(), type=Question)
            position = question.position
            try:
                random.seed(question.seed)
                if numpy := sys.modules.get("numpy"):
                    numpy.random.seed(random.getrandbits(32))
                self._send(self._move(position, question.clock) if position else self._load())
            except BaseException as error:  # `sys.exit` too.
                self._send(self._describe(error))

    def _listen(self, bot_thread: int) -> None:
        """A thread of its own can answer, and see the parent die, while the bot is in a loop."""
        for message in self._input:
            if message == WHERE:
                stack = traceback.walk_stack(sys._current_frames()[bot_thread])
                self._send(Report("running", self._own_place(stack)))
            else:
                self._questions.put(message)
        kill_with_children(os.getpid())
        os._exit(1)

    def _send(self, report: Report) -> None:
        with suppress(OSError):  # The parent has died, and `_listen` is about to end this process.
            os.write(self._output, msgspec.json.encode(report) + b"\n")

    def _load(self) -> Report:
        if self._source in get_args(BotLevel):
            return Report("ok")
        path = Path(self._source)
        os.chdir(path.parent)  # As when its author ran it, so that `open` finds its data.
        # After Python's own modules, so that a classmate's queue.py cannot replace one.
        libraries = (n for n, entry in enumerate(sys.path) if entry.endswith("-packages"))
        sys.path.insert(next(libraries, len(sys.path)), str(path.parent))
        sys.argv, sys.dont_write_bytecode = [self._source], True
        module = ModuleType(_MODULE_NAME)
        # A pickle names its classes' module, which is `__main__` if a script saved it.
        sys.modules[_MODULE_NAME] = sys.modules["__main__"] = module
        module.__file__ = self._source
        try:
            text = decode_source(path.read_bytes())  # Python's own rule.
        except (SyntaxError, UnicodeError) as error:
            return Report("not_text", detail=excerpt(str(error), 200))
        exec(compile(text, self._source, "exec"), vars(module))
        if not callable(getattr(module, "choose", None)):
            return Report("no_choose")
        self._choose = module.choose
        return Report("ok")

    def _move(self, position: Position, clock: Clock | None) -> Report:
        if self._source in get_args(BotLevel):
            seconds = clock.thinking_seconds if clock else math.inf
            cell = complete(engine.play(self._source, position, random.random(), seconds))
            return Report("ok", move=divmod(cell, position.rules.size))
        self._frame = None
        sys.setprofile(self._keep_frame)
        try:
            value = self._choose(timed_game(position, clock))
        finally:
            sys.setprofile(None)
        place = self._own_place([(self._frame, self._frame.f_lineno)] if self._frame else [])
        if (move := _pair(value)) is None:
            return Report("not_a_pair", place, excerpt(reprlib.repr(value)))
        if not all(0 <= number < position.rules.size for number in move):
            return Report("outside", place, excerpt(str(move)))
        return Report("ok", place, move=move)

    def _keep_frame(self, frame: FrameType, event: str, argument: object) -> None:
        """Keep the frame of `choose`, which afterwards tells the line of its `return`."""
        if self._own_file(frame.f_code.co_filename):
            self._frame = frame
            sys.setprofile(None)

    def _describe(self, error: BaseException) -> Report:
        place = self._own_place(reversed(list(traceback.walk_tb(error.__traceback__))))
        message = str(error)
        if isinstance(error, SyntaxError) and (file := self._own_file(error.filename or "")):
            place, message = (file, error.lineno or 1), error.msg
        name = type(error).__name__
        return Report("raised", place, excerpt(f"{name}: {message}" if message else name, 200))

    def _own_place(self, innermost_first: Iterable[tuple[FrameType, int]]) -> Place | None:
        files = ((self._own_file(frame.f_code.co_filename), n) for frame, n in innermost_first)
        return next(((file, line) for file, line in files if file), None)


@cache  # Every move asks.
def _own_file(source: str, name: str) -> str | None:
    """Return a file's path from the bot's folder, which may hold Velha's and Python's files too."""
    path, folder = Path(name), Path(source).parent
    if not path.is_relative_to(folder):
        return None
    inside = path.relative_to(folder)
    is_library = any(part == "site-packages" or part in _PACKAGES for part in inside.parts)
    is_pythons = path.is_relative_to(sysconfig.get_path("stdlib"))
    return None if is_library or is_pythons else printable(str(inside))


def _pair(value: Any) -> Cell | None:
    with suppress(TypeError, LookupError):
        if len(value) == 2 and bool not in (type(value[0]), type(value[1])):
            return operator.index(value[0]), operator.index(value[1])
    return None


def main() -> None:
    Worker(sys.argv[1]).run()
