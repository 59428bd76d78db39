"""Says why a tunnel did not open, and what to do about it."""

import socket
import ssl
from collections.abc import Sequence
from pathlib import Path

from velha_common.errors import ConnectError
from velha_common.text import excerpt
from velha_net.dialing.advice import unknown_name
from velha_net.tunnel.services import terms_of
from velha_protocol.addresses import Address, TunnelAddress

STEPS = ("ssh", "name", "port", "service", "host key", "login", "address", "link", "ping")

# How ssh starts a line when the other end has gone.
_LOST = ("Connection ", "kex_exchange_identification", "client_loop", "Received disconnect")


def no_ssh(cause: object) -> ConnectError:
    return ConnectError(
        "A link needs the program ssh, which cannot be run ({cause}). Install OpenSSH's client "
        "(on Debian or Ubuntu, the package openssh-client), or use --internet.",
        step="ssh",
        cause=cause,
    )


def unreachable(service: TunnelAddress, error: OSError) -> ConnectError:
    if isinstance(error, socket.gaierror):
        return unknown_name(service.host)
    if isinstance(error, ConnectionRefusedError):
        return _down(service, "connection refused")
    return ConnectError(
        "Nothing answers on port {port} of {host}, so this network probably blocks that port. "
        "Try another network, a service on another port with --tunnel, or --internet.",
        step="port",
        host=service.host,
        port=service.port,
    )


def no_address(service: TunnelAddress, output: Sequence[str], known_hosts: Path) -> ConnectError:
    """`output` has the last lines from ssh and from the service."""
    if "Host key verification failed." in output:
        return ConnectError(
            "The host key of {service} has changed, so someone may be posing as it. If whoever "
            "runs it says that the key is new, remove its line from {path}.",
            step="host key",
            service=service,
            path=known_hosts,
        )
    last = output[-1] if output else "nothing"
    if "Permission denied" in last or "port forwarding failed" in last:
        return ConnectError(
            "{service} refused the tunnel ({cause}). It must take any key, and `ssh -R`. If it "
            "needs an account, start the tunnel yourself, and give its address as --public-url.",
            step="login",
            service=service,
            cause=excerpt(last.rpartition(": ")[2], 80),
        )
    said = [line for line in output if not line.startswith(_LOST)]
    if output and not said:
        return _down(service, "it closed the connection")
    return ConnectError(
        "{service} gave no https address under {domain}. It said: {output}. Try again later, "
        "name another service with --tunnel, or use --internet.",
        step="address",
        service=service,
        domain=terms_of(service).domain,
        output=excerpt(said[-1] if said else last, 120),
    )


def dead_link(service: TunnelAddress, address: Address, error: ConnectError | None) -> ConnectError:
    """`error` is from the last try to reach the address. With None, that had no answer."""
    if error and is_untrusted(error):
        error.step = "link"
        return error  # Waiting does not mend this, and its own advice does.
    if error and error.step == "ping":
        return error
    cause = str(error.__cause__ or error) if error else "timed out"
    return ConnectError(
        "{service} gave the address {link}, but no websocket gets through it to this server "
        "({cause}). Try again later, name another service with --tunnel, or use --internet.",
        step="link",
        service=service,
        link=address,
        cause=excerpt(cause, 120),
    )


def too_slow(address: Address, seconds: float, limit: float) -> ConnectError:
    return ConnectError(
        "A message through {link} takes {ms} ms to come back, and a game needs it within {limit} "
        "ms. Try another network, or a nearer service with --tunnel.",
        step="ping",
        link=address,
        ms=round(seconds * 1000),
        limit=round(limit * 1000),
    )


def is_untrusted(error: ConnectError) -> bool:
    return isinstance(error.__cause__, ssl.SSLCertVerificationError)


def _down(service: TunnelAddress, cause: str) -> ConnectError:
    return ConnectError(
        "The tunnel service {service} is down ({cause}). Try again later, name another with "
        "--tunnel, or use --internet.",
        step="service",
        service=service,
        cause=cause,
    )
