"""The program that runs one bot. It answers each line of JSON from its parent with another."""

import operator
import os
import random
import reprlib
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from queue import SimpleQueue
from types import FrameType, ModuleType
from typing import Any, Literal, get_args

import msgspec

from velha_client.game import Game, game_at
from velha_game.engine import levels
from velha_game.position import Position
from velha_game.slicing import complete
from velha_protocol.common.decoding import decode
from velha_protocol.replies import Cell
from velha_protocol.requests import BotLevel
from velha_protocol.text import excerpt

WHERE = b"where\n"  # Asks which line is running.


class Question(msgspec.Struct):
    """Asks for a move; or, with no position, to load the bot."""

    seed: str
    position: Position | None = None


class Report(msgspec.Struct):
    kind: Literal["ok", "running", "raised", "no_choose", "not_a_pair", "outside", "ended"]
    line: int | None = None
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
        while True:
            question = msgspec.json.decode(self._questions.get(), type=Question)
            try:
                random.seed(question.seed)
                if numpy := sys.modules.get("numpy"):
                    numpy.random.seed(random.getrandbits(32))
                self._send(self._move(question.position) if question.position else self._load())
            except BaseException as error:  # `sys.exit` too.
                self._send(self._describe(error))

    def _listen(self, bot_thread: int) -> None:
        """A thread of its own can answer, and see the parent die, while the bot is in a loop."""
        for message in self._input:
            if message == WHERE:
                stack = traceback.walk_stack(sys._current_frames()[bot_thread])
                self._send(Report("running", self._own_line(stack)))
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
        # Last, so that a classmate's queue.py or statistics.py cannot replace Python's own.
        sys.path.append(str(path.parent))
        sys.argv, sys.dont_write_bytecode = [self._source], True
        module = sys.modules["velha_bot"] = ModuleType("velha_bot")
        module.__file__ = self._source
        exec(compile(_read_source(path), self._source, "exec"), vars(module))
        if not callable(getattr(module, "choose", None)):
            return Report("no_choose")
        self._choose = module.choose
        return Report("ok")

    def _move(self, position: Position) -> Report:
        if self._source in get_args(BotLevel):
            cell = complete(levels.choose(self._source, position, random.Random(random.random())))
            return Report("ok", move=divmod(cell, position.rules.size))
        self._frame = None
        sys.setprofile(self._keep_frame)
        try:
            value = self._choose(game_at(position))
        finally:
            sys.setprofile(None)
        line = self._frame.f_lineno if self._frame else None
        if (move := _pair(value)) is None:
            return Report("not_a_pair", line, excerpt(reprlib.repr(value)))
        if not all(0 <= number < position.rules.size for number in move):
            return Report("outside", line, excerpt(str(move)))
        return Report("ok", line, move=move)

    def _keep_frame(self, frame: FrameType, event: str, argument: object) -> None:
        """Keep the frame of `choose`, which afterwards tells the line of its `return`."""
        if frame.f_code.co_filename == self._source:
            self._frame = frame
            sys.setprofile(None)

    def _describe(self, error: BaseException) -> Report:
        line = self._own_line(reversed(list(traceback.walk_tb(error.__traceback__))))
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename == self._source:
            line, message = error.lineno, error.msg
        name = type(error).__name__
        return Report("raised", line, excerpt(f"{name}: {message}" if message else name, 200))

    def _own_line(self, innermost_first: Iterable[tuple[FrameType, int]]) -> int | None:
        lines = (n for frame, n in innermost_first if frame.f_code.co_filename == self._source)
        return next(lines, None)


def _read_source(path: Path) -> str:
    content = path.read_bytes()
    try:
        return decode_source(content)  # Python's own rule, which obeys a `coding` comment.
    except (SyntaxError, UnicodeError):
        return decode(content)


def _pair(value: Any) -> Cell | None:
    with suppress(TypeError, LookupError):
        if len(value) == 2 and bool not in (type(value[0]), type(value[1])):
            return operator.index(value[0]), operator.index(value[1])
    return None


if __name__ == "__main__":
    Worker(sys.argv[1]).run()
