"""What differs between systems and sockets: binding IPv4 and IPv6, closing, the limit on files."""

import asyncio
import errno
import socket
import sys
from contextlib import ExitStack, suppress

from velha_common.errors import Failure

BACKLOG = 4096  # After a restart, every player comes back at once.


class PortTaken(Failure):
    """Something else is listening on the port."""


def bind(host: str | None, port: int) -> list[socket.socket]:
    """Listen on every address of `host`, or of this machine."""
    try:
        # The port that the system picks for one family may be taken in the other.
        for _ in range(10 if port == 0 else 0):
            with suppress(OSError):
                return _bind_all(host, port)
        return _bind_all(host, port)
    except (OSError, UnicodeError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            raise PortTaken(
                "Port {port} is taken. Stop what is using it, or choose another with --port.",
                port=port,
            ) from error
        raise Failure(
            "Cannot listen on {host}, port {port} ({cause}). Check --host and --port.",
            host=host or "*",
            port=port,
            cause=error,
        ) from error


def _bind_all(host: str | None, port: int) -> list[socket.socket]:
    name = host.strip("[]") if host else None
    found = socket.getaddrinfo(name, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    if port and name in (None, "0.0.0.0", "::"):
        _check_loopback(port, {family for family, *_ in found})
    sockets: list[socket.socket] = []
    with ExitStack() as on_failure:
        for family, *_, address in sorted(set(found)):
            try:
                where = (address[0], port, *address[2:])
                sock = socket.create_server(where, family=family, backlog=BACKLOG)
            except OSError as error:
                if sockets and error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
                    continue  # This machine has no IPv6.
                raise
            sockets.append(on_failure.enter_context(sock))
            # Accepted sockets inherit this. Without it an `ok` trails its state by 40 ms.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            port = sock.getsockname()[1]
        on_failure.pop_all()
    return sockets


def _check_loopback(port: int, families: set[socket.AddressFamily]) -> None:
    """macOS and Windows allow a wildcard beside another's listener there, which gets our dials."""
    for family in families:
        loopback = "::1" if family == socket.AF_INET6 else "127.0.0.1"
        try:
            socket.create_server((loopback, port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise


def dialable_host(sock: socket.socket) -> str:
    host: str = sock.getsockname()[0]
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


def end_output(transport: asyncio.Transport) -> None:
    """A full close with input unread resets the connection, and may lose what we sent last."""
    if not transport.can_write_eof():
        transport.close()
        return
    try:
        transport.write_eof()
    except OSError:
        transport.abort()


def raise_file_limit() -> int:
    """Allow as many open files as the system will, and return how many that is."""
    if sys.platform == "win32":
        return 512  # All that the selector event loop can watch.
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (hard, 10_240):  # macOS claims no limit, and then refuses it.
        if wanted > soft:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
                return wanted
    return soft
