"""A bot in a process of its own, so that nothing it does can stop the program that asks it."""

import asyncio
import math
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec

from velha_client.bots import worker
from velha_client.bots.worker import Question, Report
from velha_client.text.i18n import tr
from velha_common.errors import Failure
from velha_common.text import is_visible, printable
from velha_game.clock import Clock
from velha_game.position import Position
from velha_game.values import Cell, IllegalMove, Objection, Rules
from velha_net.aio import first_of
from velha_protocol.limits import MAX_NAME
from velha_protocol.requests import BotLevel

LOAD_SECONDS = 10.0  # Enough to start Python and import a large library.
STEP_SECONDS = 0.1
WHERE_SECONDS = 1.0  # A bot inside one long call to C code cannot say where it is.

Source = Path | BotLevel
Deadline = Callable[[], Coroutine[Any, Any, None]]  # Returns when the time is up.


class BotFailure(Failure):
    """What a bot did wrong, and where in its file."""


class TooSlow(BotFailure):
    pass


async def running_for(seconds: float) -> None:
    """Sleep, but in steps, so that time spent suspended by Ctrl-Z counts as one step at most."""
    steps = max(4, math.ceil(seconds / STEP_SECONDS))
    for _ in range(steps):
        await asyncio.sleep(seconds / steps)


def check_can_play(source: Source | None, rules: Rules) -> None:
    if source == "perfect" and not rules.is_solved:
        raise BotFailure("The perfect bot plays only on 3x3. Hard plays every game.")


def name_of(source: Source) -> str:
    """Return a name that a server accepts."""
    if isinstance(source, str) and source.isdecimal():
        return f"level {source}"
    name = printable(source.stem if isinstance(source, Path) else source)[:MAX_NAME].strip()
    return name if any(map(is_visible, name)) else "bot"


class BotProcess:
    def __init__(
        self, source: Source, *, shows_output: bool = False, runs_only_in_turn: bool = False
    ) -> None:
        """With `runs_only_in_turn`, its threads and processes are suspended between questions."""
        self.source = source
        self._suspends = runs_only_in_turn
        self._watchdog: subprocess.Popen[bytes] | None = None
        self._shows_output = shows_output
        self._child: subprocess.Popen[bytes] | None = None
        self._reports: asyncio.Queue[Report]

    async def start(self, seed: str | None = None) -> None:
        """Load the bot, unless it is running. This and `choose` raise BotFailure for its faults."""
        if self._child:
            return
        try:
            self._spawn()
            if (await self._reports.get()).kind != "ready":
                raise self._not_started(f"Python ended with status {self.stop()}")
            await self._ask(Question(seed), lambda: running_for(LOAD_SECONDS))
        except BaseException:
            self.stop()
            raise

    async def choose(
        self,
        position: Position,
        until: Deadline,
        seed: str | None = None,
        clock: Clock | None = None,
    ) -> Cell:
        """Return a legal move."""
        check_can_play(self.source, position.rules)
        report = await self._ask(Question(seed, position, clock), until)
        move = report.move
        after = move and position.play(*move)
        if move and isinstance(after, Position):
            return move
        place = self._place(report)
        if isinstance(after, IllegalMove) and after.objection == Objection.WRONG_BOARD:
            raise BotFailure(
                "{place}: {move} is in the wrong small board; pick from game.legal_moves.",
                place=place,
                move=move,
            )
        raise BotFailure("{place}: the cell {move} is taken.", place=place, move=move)

    def stop(self) -> int | None:
        """End the process, and those that it started. Return its exit status."""
        child, self._child = self._child, None
        if child is None:
            return None
        worker.kill_with_children(child.pid)
        child.kill()
        watchdog, self._watchdog = self._watchdog, None
        if watchdog:
            with watchdog:
                watchdog.kill()
        assert child.stdin
        with suppress(OSError):
            child.stdin.close()
        return child.wait()

    def _spawn(self) -> None:
        # Not asyncio's subprocesses: the event loop that Velha uses on Windows has none.
        source = self.source.absolute() if isinstance(self.source, Path) else self.source
        try:
            self._child = subprocess.Popen(
                # With -P, a random.py in the current folder does not replace Python's own.
                [sys.executable, "-P", "-c", f"import {worker.__name__} as w; w.main()", source],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if self._shows_output else subprocess.DEVNULL,
                env={**os.environ, "PYTHONHASHSEED": "0"},  # Sets keep one order in every run.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            self._reports = asyncio.Queue()
            arguments = (self._child.stdout, asyncio.get_running_loop(), self._reports)
            threading.Thread(target=_forward, args=arguments, daemon=True).start()
            if self._suspends and sys.platform != "win32":
                self._watchdog = _kill_group_when_we_end(self._child.pid)
        except (OSError, RuntimeError) as error:  # Out of files, processes or threads.
            raise self._not_started(error) from error

    def _not_started(self, cause: object) -> Failure:
        return Failure(
            "Velha cannot start a process for {bot} ({cause}). That is no fault of the bot's. "
            "Run fewer bots, or raise `ulimit -n`.",
            bot=self.source,
            cause=cause,
        )

    async def _ask(self, question: Question, until: Deadline) -> Report:
        self._send(msgspec.json.encode(question) + b"\n")
        self._set_running(True)
        report = await first_of(self._reports.get(), until())
        if report is None:
            self._send(worker.WHERE)
            late = await first_of(self._reports.get(), running_for(WHERE_SECONDS))
            self.stop()
            if question.position:
                raise TooSlow(
                    "{place}: still thinking when its time or the game ended.",
                    place=self._place(late),
                )
            raise TooSlow("{place}: the file took too long to load.", place=self._place(late))
        self._set_running(False)
        if report.kind != "ok":
            raise self._failure(report)
        return report

    def _set_running(self, is_running: bool) -> None:
        if self._suspends and self._child and sys.platform != "win32":  # It has no such signals.
            with suppress(OSError):  # The process has ended, and `_forward` will say so.
                os.killpg(self._child.pid, signal.SIGCONT if is_running else signal.SIGSTOP)

    def _send(self, message: bytes) -> None:
        assert self._child and self._child.stdin
        with suppress(OSError):  # The process has ended, and `_forward` will say so.
            self._child.stdin.write(message)
            self._child.stdin.flush()

    def _failure(self, report: Report) -> BotFailure:
        place, detail = self._place(report), report.detail
        match report.kind:
            case "raised":
                return BotFailure("{place}: {error}", place=place, error=detail)
            case "not_text":
                return BotFailure(
                    "{place}: Python cannot read it ({error}). Save it as UTF-8.",
                    place=place,
                    error=detail,
                )
            case "no_choose":
                return BotFailure("{place}: there is no function choose(game).", place=place)
            case "not_a_pair":
                return BotFailure(
                    "{place}: choose returned {value}, not a (row, col) pair of integers.",
                    place=place,
                    value=detail,
                )
            case "outside":
                return BotFailure("{place}: {move} is off the board.", place=place, move=detail)
            case _:
                return BotFailure(
                    "{place}: its process ended, with status {status}.",
                    place=place,
                    status=self.stop(),
                )

    def _place(self, report: Report | None) -> str:
        if report and report.place:
            file, line = report.place
            return tr("{file}, line {line}", file=Path(self.source).parent / file, line=line)
        return str(self.source)


def _kill_group_when_we_end(group: int) -> "subprocess.Popen[bytes]":
    """A bot ends itself when its pipe closes, even if Velha is killed; a suspended one cannot."""
    return subprocess.Popen(
        f"read line; kill -s KILL -- -{group}",
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _forward(
    pipe: IO[bytes], loop: asyncio.AbstractEventLoop, reports: asyncio.Queue[Report]
) -> None:
    with pipe, suppress(RuntimeError):  # The loop may have closed.
        with suppress(msgspec.DecodeError):
            for line in pipe:
                report = msgspec.json.decode(line, type=Report)
                loop.call_soon_threadsafe(reports.put_nowait, report)
        loop.call_soon_threadsafe(reports.put_nowait, Report("ended"))
