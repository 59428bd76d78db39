"""The Windows build against the Linux one. `tests/windows/run` prepares it and runs this."""

import asyncio
import os
import re
import shutil
import tty

import pytest

from tests.support.services import OpenBroker
from tests.support.terminal import Terminal
from tests.support.wire import PATIENCE

MAIN = "import sys; from velha_{}.cli import main; sys.exit(main())"
LOOPBACK = ("--host", "127.0.0.1", "--port", 0)


def under_wine(package):
    return shutil.which("wine"), os.environ["VELHA_TEST_WINDOWS_PYTHON"], "-c", MAIN.format(package)


@pytest.fixture
def velha(spawn, tmp_path):
    def start(system, *arguments):
        if system == "linux":
            return spawn("velha", *arguments)
        home = "Z:" + str(tmp_path / "windows").replace("/", "\\")
        return spawn(*under_wine("client"), *arguments, env={"VELHA_HOME": home})

    return start


@pytest.mark.parametrize("way", ["directly", "url", "web_url"])
@pytest.mark.parametrize(("host", "guest"), [("windows", "linux"), ("linux", "windows")])
async def test_a_game(velha, stack, host, guest, way):
    relay = (
        () if way == "directly" else ("--relay", getattr(stack.enter_context(OpenBroker()), way))
    )
    ana = await velha(host, "host", *LOOPBACK, *relay, "--name", "Ana")
    invite = (await ana.expect(r"velha join (\S+)\s"))[1]
    assert invite.startswith("velha://" if relay else "http://")
    rui = await velha(guest, "join", invite)
    ana.type("0 0\n0 1\n0 2\n")
    lost, won = await rui.ending("1 0\n1 1\n"), await ana.ending("")
    assert (won.status, lost.status) == (0, 0)
    assert "You win!" in won.out and "Ana (X) wins" in lost.out


async def test_a_star_is_not_expanded_to_file_names(velha, connect):
    server = await velha("windows", "serve", *LOOPBACK, "--allow-origin", "*")
    server.url = (await server.expect(r"ws://\S+(?=\s)"))[0]
    assert await (await connect(server, origin="https://elsewhere.example")).do("ping")


async def test_an_arena(velha, tmp_path):
    (tmp_path / "first.py").write_text("def choose(game):\n    return game.legal_moves[0]\n")
    bot = "Z:" + str(tmp_path / "first.py").replace("/", "\\")
    ending = await (await velha("windows", "arena", bot, "perfect", "--json")).ending("")
    assert ending.status == 0 and '"first"' in ending.out


async def test_a_letter_typed_at_the_shapes_prompt(stack):
    terminal = Terminal()
    stack.callback(terminal.hang_up)
    # Wine does this only at its first read, and loses an Enter typed before it.
    tty.setraw(terminal.device)
    shapes = await asyncio.create_subprocess_exec(
        *under_wine("shapes"),
        stdin=terminal.device,
        stdout=asyncio.subprocess.PIPE,
        stderr=terminal.device,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
    )
    for prompt, answer in (("Shape", "Q"), ("Character", "ç"), ("Side", "3")):
        await terminal.expect(prompt)
        terminal.type(f"{answer}\r")
    # Do not wait for the end of a pipe that Wine's helpers may hold.
    drawn = [await asyncio.wait_for(shapes.stdout.readline(), PATIENCE) for _ in range(3)]
    assert b"".join(drawn).decode() == "ççç\nç ç\nççç\n"
    await shapes.wait()


ACCESS_LIST = """
import ctypes, pathlib, sys
from velha_net.tunnel import key

def print_access_list():
    security, descriptor, text = ctypes.windll.advapi32, ctypes.c_void_p(), ctypes.c_wchar_p()
    unwanted = [None] * 4
    security.GetNamedSecurityInfoW(sys.argv[1], 1, 4, *unwanted, ctypes.byref(descriptor))
    security.ConvertSecurityDescriptorToStringSecurityDescriptorW(
        descriptor, 1, 4, ctypes.byref(text), None
    )
    print(text.value)

print_access_list()
key.prepare(pathlib.Path(sys.argv[1]))
print_access_list()
"""


async def test_only_the_user_may_read_the_links_key(spawn, tmp_path):
    """Windows' ssh ignores any other key."""
    (key := tmp_path / "tunnel.key").write_text("A copied key")
    key.chmod(0o644)
    python = under_wine("client")[:3]
    script = await spawn(*python, ACCESS_LIST, "Z:" + str(key).replace("/", "\\"))
    lines = (await script.ending("")).out.splitlines()
    before, after = (re.findall(r";([\w-]+)\)", line) for line in lines)
    [user] = [trustee for trustee in before if trustee.startswith("S-1-5-21-")]
    assert "WD" in before  # Everyone.
    assert set(after) - {"SY"} == {user}  # Wine always adds SYSTEM, which ssh allows.
