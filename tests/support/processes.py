"""The real commands, as child processes."""

import asyncio
import os
import re
import socket
import sys
from asyncio.subprocess import PIPE
from pathlib import Path
from typing import NamedTuple

from tests.support.wire import PATIENCE

SCRIPTS = Path(sys.executable).parent


class Ending(NamedTuple):
    status: int
    out: str
    err: str


class Process:
    """Output is collected as it comes, so a child never blocks on a full pipe."""

    def __init__(self, child):
        self.child = child
        self.out = self.err = ""
        self._unmatched_from = 0
        self._more = asyncio.Event()
        self._pumps = asyncio.gather(
            self._pump("out", child.stdout), self._pump("err", child.stderr)
        )

    @classmethod
    async def start(cls, command, *arguments, env=None, prefix=()):
        child = await asyncio.create_subprocess_exec(
            *prefix,
            SCRIPTS / command,
            *map(str, arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            env={**os.environ, **(env or {})},
        )
        return cls(child)

    async def _pump(self, name, stream):
        data = b""
        while chunk := await stream.read(1 << 20):
            data += chunk
            setattr(self, name, data.decode(errors="ignore"))
            self._more.set()
        self._more.set()

    async def expect(self, pattern, patience=PATIENCE):
        """Wait for stdout to match, past the last match."""
        async with asyncio.timeout(patience):
            while not (match := re.compile(pattern).search(self.out, self._unmatched_from)):
                assert not self.child.stdout.at_eof(), f"no {pattern!r} in:\n{self.out}{self.err}"
                self._more.clear()
                await self._more.wait()
        self._unmatched_from = match.end()
        return match

    async def ready(self):
        """Wait for a server's ready line, and note its `url` and `port`."""
        match = await self.expect(r"listening on (wss?://\S+:(\d+))\n")
        self.url, self.port = match[1], int(match[2])
        return self

    def type(self, text):
        self.child.stdin.write(text.encode() if isinstance(text, str) else text)

    async def ending(self, last_input=None):
        """Wait for the end. With `last_input`, send that and close stdin first."""
        if last_input is not None:
            self.type(last_input)
            self.child.stdin.close()
        async with asyncio.timeout(PATIENCE):
            await asyncio.shield(self._pumps)
            await self.child.wait()
        assert "Traceback" not in self.err, self.err
        return Ending(self.child.returncode, self.out, self.err)

    async def kill(self):
        if self.child.returncode is None:
            self.child.kill()
        return await self.ending()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
