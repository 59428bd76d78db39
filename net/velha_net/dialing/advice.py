"""Says in plain words which step of connecting failed, and what to do about it."""

import errno
import socket
import ssl
import sys
from pathlib import Path

from websockets import exceptions

from velha_common.errors import ConnectError
from velha_common.text import excerpt
from velha_net.dialing.proxies import Proxy, proxy_failed
from velha_net.dialing.upgrade import not_velha
from velha_protocol.addresses import Address


def explain(error: Exception, server: Address, proxy: Proxy | None = None) -> ConnectError:
    where = server.host_and_port
    match error:
        case exceptions.InvalidStatus(response=response):
            return _explain_status(response.status_code, server)
        case ssl.SSLCertVerificationError() if lacks_authorities():
            return no_authorities(where)
        case ssl.SSLCertVerificationError():
            return ConnectError(
                "TLS failed: the certificate of {where} is not trusted ({cause}). "
                "If it comes from a private authority, pass that with --ca FILE.",
                step="tls",
                where=where,
                cause=error.verify_message,
            )
        case ssl.SSLError() | ConnectionResetError() if server.is_secure:
            return ConnectError(
                "TLS failed with {where}. If that server has no TLS, use http:// or ws://.",
                step="tls",
                where=where,
            )
        case exceptions.InvalidProxy() | ValueError() if proxy:
            return proxy_failed(proxy, "not a proxy URL")  # Its own text may hold a password.
        case OSError(errno=errno.ECONNREFUSED) if proxy:
            return proxy_failed(proxy, "connection refused")
        case exceptions.ProxyError() | OSError() if proxy:
            # For SOCKS, the proxy's own answer is the cause of a general error.
            cause = error.__cause__ if type(error) is exceptions.ProxyError else None
            return proxy_failed(proxy, excerpt(str(cause or error) or "timed out", 120))
        case socket.gaierror():
            return unknown_name(server.host)
        case TimeoutError():
            return ConnectError(
                "Connecting to {where} timed out. A firewall may be in the way, "
                "or the address may only work inside the host's own network.",
                step="tcp",
                where=where,
            )
        case ConnectionRefusedError():
            return ConnectError(
                "{where} refused the connection. Check the port, and that the server is running.",
                step="tcp",
                where=where,
            )
        case OSError():
            return ConnectError(
                "Cannot reach {where} ({cause}). Check the address and your network.",
                step="tcp",
                where=where,
                cause=error.strerror or error,
            )
        case _:
            return not_velha(server, excerpt(str(error), 80))


def unknown_name(host: str) -> ConnectError:
    return ConnectError(
        "Cannot find the name {host}. Check its spelling, and that you are online.",
        step="name",
        host=host,
    )


def lacks_authorities() -> bool:
    paths = ssl.get_default_verify_paths()
    # Without ca-certificates, Linux may still have the folder.
    has_folder_of_them = paths.capath and any(Path(paths.capath).glob("*"))
    return sys.platform != "win32" and not (paths.cafile or has_folder_of_them)


def no_authorities(where: object) -> ConnectError:
    return ConnectError(
        "TLS failed with {where}: this Python knows no certificate authorities. On macOS, run "
        "Install Certificates in its folder in Applications; on Linux, install ca-certificates.",
        step="tls",
        where=where,
    )


def _explain_status(status: int, server: Address) -> ConnectError:
    if status in (502, 503) and server.is_secure:
        return ConnectError(
            "{where} is busy or down (HTTP {status}). If it is a friend's link, their game is not "
            "open: ask them to run `velha resume` or `velha again`, or for the new link.",
            step="upgrade",
            where=server,
            status=status,
        )
    if status in (429, 502, 503, 504):
        return ConnectError(
            "{where} is busy or down (HTTP {status}). Try again in a moment.",
            step="upgrade",
            where=server,
            status=status,
        )
    return not_velha(server, f"HTTP {status}")
