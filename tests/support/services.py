"""PostgreSQL, Mosquitto and nginx, each in a folder of its own and on a loopback port.

The broker and the proxies run the files in deploy/, with only addresses and paths changed.
"""

import asyncio
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

from tests.support.programs import program
from tests.support.wire import PATIENCE

DEPLOY = Path(__file__).parents[2] / "deploy"
EXIT_PATIENCE = 120  # Seconds. On a busy machine, PostgreSQL can take over 20 to exit.
# It needs percent-encoding in a URL, and is easy to look for in a log.
PASSWORD = "hush@hush/1"
QUOTED_PASSWORD = "hush%40hush%2F1"
PASSWORDS = {"node": PASSWORD, "feed": "reader"}  # Of the broker's users.


def lasting_port():
    """Return a free port below those that the system hands out, so it stays free in a restart."""
    for port in random.SystemRandom().sample(range(10_000, 32_000), 100):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no free port")


def deployed(name, changes):
    """Return a file of deploy/ with some text changed, all of which must be there."""
    text = (DEPLOY / name).read_text()
    assert all(old in text for old in changes), f"deploy/{name} lacks one of {list(changes)}"
    return re.sub("|".join(map(re.escape, changes)), lambda old: str(changes[old[0]]), text)


class Service:
    """Runs inside `with`. Its methods block: from a busy event loop, call them in a thread."""

    user = "nobody"  # Whom root runs it as.
    crash_signal = signal.SIGKILL

    def __init__(self):
        self.port = lasting_port()
        self._environment = dict(os.environ)
        self._child = None

    def __enter__(self):
        # Not under pytest's folder, which other users cannot enter.
        self.folder = Path(tempfile.mkdtemp(prefix="velha-"))
        try:
            self._hand_over(self.folder)
            self._command = self._prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)

    @property
    def pid(self):
        return self._child.pid

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        """Start unless it is running, and wait until it answers."""
        if self._child is None:
            self._child = self._spawn(self._command)
        give_up = time.monotonic() + PATIENCE
        while not self._is_ready():
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(0.02)
            assert self._child.returncode is None and time.monotonic() < give_up, self.log

    def crash(self):
        if self._child:
            self._child.send_signal(self.crash_signal)
            self._child.wait(EXIT_PATIENCE)
            self._child = None

    def freeze(self):
        self._child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self._child.send_signal(signal.SIGCONT)

    def _is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        self._hand_over(path)
        return path

    def _write_certificate(self, certificate):
        self._write("fullchain.pem", certificate.cert_chain_pems[0].bytes().decode())
        self._write("privkey.pem", certificate.private_key_pem.bytes().decode())

    def _hand_over(self, path):
        if os.geteuid() == 0:
            shutil.chown(path, self.user)

    def _spawn(self, command):
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                env=self._environment,
                user=self.user if os.geteuid() == 0 else None,
            )


class Postgres(Service):
    crash_signal = signal.SIGQUIT  # No checkpoint, so the next start is a crash recovery.

    def __init__(self, *, fsync=False):
        """Without `fsync`, commits still survive the server's crash, but not the machine's."""
        super().__init__()
        self._programs = program("initdb", "postgresql").resolve().parent
        for name in ("postgres", "psql", "pg_isready"):
            program(self._programs / name, "postgresql")
        self._fsync = fsync

    def url(self, database="postgres"):
        return f"postgresql://velha:{QUOTED_PASSWORD}@127.0.0.1:{self.port}/{database}"

    def execute(self, sql):
        self._run("psql", "--no-psqlrc", "--command", sql, self.url())

    def empty_database(self):
        """Return its URL. Emptying one is much quicker than making another."""
        self.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        return self.url()

    def _prepare(self):
        self._run(
            "initdb",
            *("--pgdata=data", "--username=velha", "--auth=scram-sha-256", "--no-sync"),
            *("--encoding=UTF8", "--locale=C", f"--pwfile={self._write('password', PASSWORD)}"),
        )
        return [
            self._programs / "postgres",
            *("-D", "data", "-h", "127.0.0.1", "-p", self.port, "--unix_socket_directories="),
            f"--fsync={self._fsync}",
        ]

    def _run(self, name, *arguments):
        assert self._spawn([self._programs / name, *arguments]).wait() == 0, self.log

    def _is_ready(self):
        probe = [self._programs / "pg_isready", "--quiet", "--dbname", self.url()]
        return super()._is_ready() and self._spawn(probe).wait() == 0


class Mosquitto(Service):
    def __init__(self, certificate=None):
        """With a trustme `certificate`, it speaks TLS."""
        super().__init__()
        names = ("mosquitto", "mosquitto_passwd")
        folders = [program(name, "mosquitto", "-h", says="Usage").parent for name in names]
        self._environment |= {
            "PATH": os.pathsep.join([*map(str, folders), os.defpath]),
            "NODE_PASSWORD": PASSWORDS["node"],
            "FEED_PASSWORD": PASSWORDS["feed"],
        }
        self._certificate = certificate
        scheme = "mqtts" if certificate else "mqtt"
        self.url = f"{scheme}://node:{QUOTED_PASSWORD}@127.0.0.1:{self.port}"

    def _prepare(self):
        listener = f"{self.port} 127.0.0.1"
        if self._certificate:
            self._write_certificate(self._certificate)
            listener += "\ncertfile fullchain.pem\nkeyfile privkey.pem"
        private = {"/tmp/": f"{self.folder}/private-"}
        changes = {"1883 0.0.0.0": listener, **private}
        self._write("mosquitto.conf", deployed("mosquitto/mosquitto.conf", changes))
        self._write("acl", (DEPLOY / "mosquitto/acl").read_text())
        return ["sh", self._write("start.sh", deployed("mosquitto/start.sh", private))]


class OpenBroker(Service):
    """Mosquitto as a public broker is: anyone may connect and listen. It has TCP and websockets."""

    def __init__(
        self, certificate=None, *, acl=None, prefix=(), host="127.0.0.1", max_packet_size=0
    ):
        """With a trustme `certificate` the websockets have TLS. `prefix` runs it elsewhere."""
        super().__init__()
        self._mosquitto = program("mosquitto", "mosquitto", "-h", says="Usage")
        self._certificate, self._acl, self._prefix, self._host = certificate, acl, prefix, host
        self._max_packet_size = max_packet_size
        self._starts = 0
        self.web_port = lasting_port()
        self.url = f"mqtt://{host}:{self.port}"
        self.web_url = f"{'wss' if certificate else 'ws'}://{host}:{self.web_port}/mqtt"
        if prefix:
            self.user = "root"

    def _prepare(self):
        lines = ["allow_anonymous true", "set_tcp_nodelay true", f"user {self.user}"]
        if self._max_packet_size:
            lines.append(f"max_packet_size {self._max_packet_size}")
        if self._acl:
            lines.append(f"acl_file {self._write('acl', self._acl)}")
        lines += [f"listener {self.port} {self._host}", f"listener {self.web_port} {self._host}"]
        lines += ["protocol websockets", "socket_domain ipv4"]
        if self._certificate:
            self._write_certificate(self._certificate)
            lines += ["certfile fullchain.pem", "keyfile privkey.pem"]
        return [*self._prefix, self._mosquitto, "-c", self._write("conf", "\n".join(lines) + "\n")]

    def start(self):
        self._starts += self._child is None
        super().start()

    def _is_ready(self):
        return self.log.count(" running") >= self._starts


class Nginx(Service):
    def __init__(self):
        super().__init__()
        self._nginx = program("nginx", "nginx-light", "-v")

    async def status(self, path, trust=None):
        """Return the HTTP status of a GET."""

        def get():
            try:
                with urllib.request.urlopen(self.url + path, None, PATIENCE, context=trust) as page:
                    return page.status
            except urllib.error.HTTPError as error:
                return error.code

        return await asyncio.to_thread(get)

    def _prepare(self):
        # One process, so that killing it leaves no workers.
        options = "daemon off; master_process off;"
        path = self._write("nginx.conf", self._configuration())
        return [self._nginx, "-e", "stderr", "-p", self.folder, "-c", path, "-g", options]


class Balancer(Nginx):
    def __init__(self, node_ports):
        super().__init__()
        self._node_ports = node_ports
        self.url = f"http://127.0.0.1:{self.port}"

    def _configuration(self):
        changes = {"listen 7333": f"listen 127.0.0.1:{self.port}", "/tmp/": f"{self.folder}/"}
        text = deployed("nginx-balancer.conf", changes)
        nodes = re.search(r"(?: +server [\d.]+:7333(.*)\n)+", text)
        lines = (f"server 127.0.0.1:{port}{nodes[1]}\n" for port in self._node_ports)
        return text.replace(nodes[0], "".join(lines))


class Site(Nginx):
    def __init__(self, server_port, certificate):
        super().__init__()
        self._server_port = server_port
        self._certificate = certificate
        self.url = f"https://127.0.0.1:{self.port}/velha"

    def _configuration(self):
        self._write_certificate(self._certificate)
        changes = {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "127.0.0.1:7333": f"127.0.0.1:{self._server_port}",
            "/etc/ssl/example.org": self.folder,
        }
        kinds = ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
        paths = " ".join(f"{kind}_temp_path {kind};" for kind in kinds)
        site = deployed("nginx-site.conf", changes)
        return f"pid nginx.pid; events {{}} http {{ access_log off; {paths}\n{site} }}"
