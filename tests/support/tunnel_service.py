"""A stand-in for a tunnel service: an ssh server, and a TLS front that leads down its tunnels.

It prints the lines that each service is documented to print. With a `hosts` file it hands out
names under its domain, and adds them to that file. With none, each name is a port on its host.
"""

import argparse
import asyncio
import base64
import hashlib
import re
import secrets
import ssl
import time
from contextlib import closing, suppress
from pathlib import Path

import asyncssh

LINES = {
    "srv.us": "Support: https://discord.gg/example\r\n1: {url}/\r\n",
    "localhost.run": (
        "authenticated as anonymous user\r\n"
        "{host} tunneled with tls termination, {url}\r\n"
        "create an account at https://admin.localhost.run/ for a longer lasting domain name\r\n"
    ),
    "sish": (
        "\x1b[41mPress Ctrl-C to close the session.\x1b[0m\r\n\r\n"
        "Starting SSH Forwarding service for \x1b[32mhttp:80\x1b[0m.\r\n"
        "Service console can be accessed here: {url}/_sish/console?x-authorization=secret\r\n"
        "\x1b[44mHTTP\x1b[0m: http://{host}\r\n\x1b[44mHTTPS\x1b[0m: {url}\r\n"
    ),
}
BANNERS = {"localhost.run": "Welcome to localhost.run!\nSee https://localhost.run/docs/\n"}
DOMAINS = {"srv.us": "srv.us", "localhost.run": "lhr.life"}
NO_TUNNEL = b"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 20\r\n\r\nNo tunnel available."


class TunnelService:
    """Runs inside `async with`. Its public attributes may be changed to make it misbehave."""

    def __init__(self, tls, style="srv.us", host="127.0.0.1", port=0, hosts=None):
        self.host, self.port = host, port
        self.host_key = asyncssh.generate_private_key("ssh-ed25519")
        self.lines = LINES[style]
        self.keeps_addresses = style == "srv.us"
        self.takes_any_key = self.forwards = True
        self.rewrite = lambda head: head  # Given each request's head.
        self.round_trip = 0  # Seconds, for ssh and for the visitors who go down it.
        self.idle_seconds = None  # After which a visitor's silent connection is cut, as by sish.
        self.requests = []  # The user and the remote port of each tunnel.
        self._tls, self._style, self._hosts = tls, style, hosts
        self._tunnels = {}  # By the Host header that leads to each.
        self._fronts = {}
        self._clients = set()
        self._tasks = set()

    def __str__(self):
        return f"{self.host}:{self.port}"

    async def __aenter__(self):
        if self._hosts:
            self._fronts[None] = await self._listen(443)
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()
        for front in self._fronts.values():
            front.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def start(self):
        self._acceptor = await asyncssh.listen(
            self.host,
            0,
            server_factory=lambda: _Client(self),
            server_host_keys=[self.host_key],
            process_factory=self._shell,
            reuse_address=True,
            config=None,
            gss_host=None,
        )
        self._acceptor_port = self._acceptor.get_port()
        self._door = await asyncio.start_server(self._handler(self._delay), self.host, self.port)
        self.port = self._door.sockets[0].getsockname()[1]

    async def stop(self):
        """Stop ssh. The front stays, and says that there is no tunnel."""
        self._door.close()
        self._acceptor.close()
        clients = list(self._clients)
        for client in clients:
            client.connection.abort()
        await asyncio.gather(*(client.connection.wait_closed() for client in clients))

    async def change_addresses(self):
        """As localhost.run does after some hours, with ssh still connected."""
        self._tunnels.clear()
        for client in self._clients:
            await self._publish(client, secrets.token_hex(7))
            for visitor in client.visitors:
                visitor.transport.abort()

    async def _shell(self, process):
        client = process.get_extra_info("client")
        client.output = process.stdout
        await client.has_asked.wait()
        digest = hashlib.sha256(client.key.public_data + str(client.remote[1]).encode()).digest()
        lasting = base64.b32encode(digest).decode().lower()[:26]
        await self._publish(client, lasting if self.keeps_addresses else secrets.token_hex(7))
        await process.wait_closed()

    async def _publish(self, client, name):
        if self._hosts:
            host = f"{name}.{DOMAINS[self._style]}"
            with self._hosts.open("a") as hosts:
                hosts.write(f"{self.host} {host}\n")
        else:
            self._fronts[name] = self._fronts.get(name) or await self._listen(0)
            host = f"{self.host}:{self._fronts[name].sockets[0].getsockname()[1]}"
        self._tunnels[host] = client
        client.output.write(self.lines.format(host=host, url=f"https://{host}"))

    async def _listen(self, port):
        visit = self._handler(self._visit)
        return await asyncio.start_server(visit, self.host, port, ssl=self._tls)

    def _handler(self, serve):
        def accepted(reader, writer):
            self._tasks.add(task := asyncio.create_task(serve(reader, writer)))
            task.add_done_callback(self._tasks.discard)
            task.add_done_callback(lambda _: writer.close())

        return accepted

    async def _delay(self, from_ssh, to_ssh):
        await asyncio.sleep(self.round_trip)  # For TCP's handshake.
        with suppress(OSError):
            reader, writer = await asyncio.open_connection(self.host, self._acceptor_port)
            with closing(writer):
                await asyncio.gather(self._copy(from_ssh, writer), self._copy(reader, to_ssh))

    async def _copy(self, reader, writer, on_data=lambda: None):
        """Each piece arrives half a round trip after it left."""
        travelling = asyncio.Queue()

        async def deliver():
            with closing(writer), suppress(OSError, asyncssh.Error):
                while (piece := await travelling.get()) and not writer.is_closing():
                    if (seconds := piece[0] - time.monotonic()) > 0:
                        await asyncio.sleep(seconds)
                    writer.write(piece[1])

        async def collect():
            with suppress(OSError, asyncssh.Error):
                while data := await reader.read(1 << 16):
                    on_data()
                    travelling.put_nowait((time.monotonic() + self.round_trip / 2, data))
            travelling.put_nowait(None)

        await asyncio.gather(collect(), deliver())

    async def _visit(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncssh.Error):
            head = await reader.readuntil(b"\r\n\r\n")
            await asyncio.sleep(2.5 * self.round_trip)  # For TCP, TLS, and the request to arrive.
            client = self._tunnels.get(re.search(r"(?i)\r\nHost: (\S+)", head.decode())[1])
            if client not in self._clients:
                writer.write(NO_TUNNEL)
                return
            client.visitors.append(writer)
            from_host, to_host = await client.connection.open_connection(*client.remote)
            to_host.write(self.rewrite(head))
            async with asyncio.timeout(self.idle_seconds) as idle:

                def put_off_the_cut():
                    if self.idle_seconds:
                        idle.reschedule(asyncio.get_running_loop().time() + self.idle_seconds)

                await asyncio.gather(
                    self._copy(reader, to_host, put_off_the_cut),
                    self._copy(from_host, writer, put_off_the_cut),
                )


class _Client(asyncssh.SSHServer):
    def __init__(self, service):
        self.has_asked = asyncio.Event()
        self.visitors = []
        self._service = service

    def connection_made(self, connection):
        self.connection = connection
        connection.set_extra_info(client=self)
        self._service._clients.add(self)

    def connection_lost(self, error):
        self._service._clients.discard(self)
        for visitor in self.visitors:
            visitor.transport.abort()

    def begin_auth(self, user):
        self._user = user
        if banner := BANNERS.get(self._service._style):
            self.connection.send_auth_banner(banner)
        return True

    def public_key_auth_supported(self):
        return True

    def validate_public_key(self, user, key):
        self.key = key
        return self._service.takes_any_key

    def server_requested(self, host, port):
        self.remote = host, port
        self._service.requests.append((self._user, port))
        if not self._service.forwards:
            return False
        self.has_asked.set()
        return asyncssh.SSHListener()  # The front leads to it, so no port is opened.


async def main():
    """Serve on ports 22 and 443 of a machine in a namespace."""
    parser = argparse.ArgumentParser()
    for name in ("style", "host", "folder"):
        parser.add_argument(name)
    given = parser.parse_args()
    folder, tls = Path(given.folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "front.pem")
    service = TunnelService(tls, given.style, given.host, 22, folder / "hosts")
    service.host_key = asyncssh.read_private_key(folder / "host_key")
    async with service:
        print("ready", flush=True)
        await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
