"""One run of the system's ssh, with none of the user's own set-up.

ssh does not dial the service. It dials this process, which carries its bytes there. So however
Velha ends, even by `kill -9`, ssh loses its connection and exits, on every system.
"""

import asyncio
import re
import subprocess
import sys
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from velha_common.errors import ConnectError
from velha_net.aio import DaemonThreads, Tasks, first_of
from velha_net.dialing import tcp
from velha_net.tunnel import advice
from velha_net.tunnel.services import address_in, terms_of
from velha_protocol.addresses import SSH_PORT, Address, TunnelAddress

MAX_LINE = 4096
MAX_WAITING_ADDRESSES = 8

if sys.platform == "win32":
    _NEW_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _NEW_GROUP = 0

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_OPTIONS = (
    "BatchMode=yes",
    "CheckHostIP=no",
    "ExitOnForwardFailure=yes",
    "GlobalKnownHostsFile=none",
    "IdentitiesOnly=yes",
    "IdentityAgent=none",
    "LogLevel=ERROR",
    "ServerAliveCountMax=3",
    "ServerAliveInterval=5",
    "StrictHostKeyChecking=accept-new",
)


class SshFiles(NamedTuple):
    """`key` is in the folder of `known_hosts`, or under it."""

    key: Path
    known_hosts: Path


class Ssh:
    def __init__(self, service: TunnelAddress, files: SshFiles) -> None:
        self.service = service
        self.addresses: asyncio.Queue[Address] = asyncio.Queue(MAX_WAITING_ADDRESSES)
        self.has_answered = asyncio.Event()
        self.has_ended = asyncio.Event()
        self._files = files
        self._output: deque[str] = deque(maxlen=5)
        self._dial_error: OSError | None = None
        self._tasks = Tasks()

    @asynccontextmanager
    async def forwarding_to(self, target: Address) -> AsyncIterator[None]:
        def accepted(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._tasks.start(self._carry(reader, writer))

        hop = await asyncio.start_server(accepted, "127.0.0.1", 0)
        try:
            with self._start(hop.sockets[0].getsockname()[1], target) as process:
                loop = asyncio.get_running_loop()
                # A thread, because the event loop that Windows needs cannot read a pipe.
                reading = loop.run_in_executor(DaemonThreads(), self._read, process, loop)
                reading.add_done_callback(lambda _: self.has_ended.set())
                try:
                    yield
                finally:
                    process.kill()
        finally:
            hop.close()
            await self._tasks.cancel()

    @property
    def failure(self) -> ConnectError:
        """Why there is no address, once ssh has ended or has had its time."""
        if self._dial_error:
            return advice.unreachable(self.service, self._dial_error)
        return advice.no_address(self.service, list(self._output), self._files.known_hosts)

    def _start(self, hop_port: int, target: Address) -> subprocess.Popen[bytes]:
        terms, (key, known_hosts) = terms_of(self.service), self._files
        host, port = self.service.host, self.service.port
        # The paths are relative, since ssh gives a meaning to spaces, % and $ in a folder's name.
        options = (
            *_OPTIONS,
            f"HostKeyAlias={host if port == SSH_PORT else f'[{host}]:{port}'}",
            f"IdentityFile={key.relative_to(known_hosts.parent).as_posix()}",
            f"UserKnownHostsFile={known_hosts.name}",
            f"User={terms.user}",
        )
        # Not -N: the address comes as the output of a shell.
        command = ["ssh", "-F", "none", "-T", "-R", f"{terms.remote_port}:{target.host_and_port}"]
        command += [*(f"-o{option}" for option in options), "-p", str(hop_port), "127.0.0.1"]
        try:
            return subprocess.Popen(
                command,
                cwd=known_hosts.parent,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                # Out of reach of Ctrl-C, so that the guest can still be told that the host stopped.
                start_new_session=True,
                creationflags=_NEW_GROUP,
            )
        except OSError as error:
            raise advice.no_ssh(error.strerror) from error

    def _read(self, process: subprocess.Popen[bytes], loop: asyncio.AbstractEventLoop) -> None:
        assert process.stdout
        # The pipe, or the loop, may be closed under this thread.
        with suppress(OSError, ValueError, RuntimeError):
            for raw in iter(partial(process.stdout.readline, MAX_LINE), b""):
                if line := _COLOUR.sub("", raw.decode(errors="replace")).strip():
                    self._output.append(line)
                if (address := address_in(line, self.service)) and not self.addresses.full():
                    loop.call_soon_threadsafe(self._offer, address)

    def _offer(self, address: Address) -> None:
        with suppress(asyncio.QueueFull):
            self.addresses.put_nowait(address)

    async def _carry(self, from_ssh: asyncio.StreamReader, to_ssh: asyncio.StreamWriter) -> None:
        self._dial_error = TimeoutError()  # Until the service says something.
        with closing(to_ssh):
            try:
                sock = await tcp.open_socket(Address(self.service.host, self.service.port))
            except OSError as error:
                self._dial_error = error
                return
            from_service, to_service = await asyncio.open_connection(sock=sock)
            with closing(to_service):
                await first_of(
                    _copy(from_ssh, to_service), _copy(from_service, to_ssh, self._has_answered)
                )

    def _has_answered(self) -> None:
        self._dial_error = None
        self.has_answered.set()


async def _copy(
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    on_read: Callable[[], None] = lambda: None,
) -> None:
    """`on_read` is called for the end of the stream too."""
    with suppress(OSError):
        while (data := await reader.read(64 * 1024)) and not writer.is_closing():
            on_read()
            writer.write(data)
            await writer.drain()
    on_read()
