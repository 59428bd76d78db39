import signal
import subprocess

import pytest

from tests.support.processes import SCRIPTS

SQUARE = "***\n* *\n***\n"


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "out"),
    [
        ("Quadrado 3", "", 0, SQUARE),
        ("", "Q\r\n*\r\n3".encode("utf-16"), 0, SQUARE),
        ("", "Q\n*\n2\n", 1, "Dimensao incorreta.\n"),
        ("square 1001", "", 1, ""),
        ("square 3 --char ab", "", 1, ""),
        ("circle 3", "", 2, ""),
        ("rectangle 3", "", 2, ""),
    ],
)
async def test_drawing_and_refusing(run, arguments, stdin, status, out):
    ending = await run("shapes", *arguments.split(), stdin=stdin)
    assert (ending.status, ending.out, bool(ending.err)) == (status, out, status != 0)


async def test_a_wrong_letter_needs_no_more_input(spawn):
    shapes = await spawn("shapes")
    shapes.type("Z\n")
    assert (await shapes.ending())[:2] == (1, "Objeto incorreto.\n")


def test_a_closed_pipe_ends_it_quietly():
    line = f"'{SCRIPTS / 'shapes'}' cross 1000 | head -n 1"
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("*" * 1000, "")


async def test_a_local_drawing_imports_no_networking(run):
    ending = await run("shapes", "square", 3, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in ending.err.splitlines()}
    assert "velha_shapes.outlines" in imported
    assert not imported & {"socket", "ssl", "asyncio", "websockets", "msgspec"}


async def test_both_servers_draw_the_same_bytes(server, spawn, run, connect):
    drawer = await (await spawn("shapes", "serve", "--host", "127.0.0.1", "--port", 0)).ready()
    local = await run("shapes", "cross", 200, "--char", "中")
    assert local.out.count("\n") == 598
    assert await run("shapes", "cross", 200, "--char", "中", "--server", server.url) == local
    assert await run("shapes", "--server", drawer.url, stdin="C\n中\n200") == local
    assert (
        await run("shapes", "--server", drawer.url, stdin="C\n*\n201")
    ).out == "Dimensao incorreta.\n"

    wire = await connect(drawer)
    assert await wire.refusal("create") == "not_allowed"
    assert wire.heard[-1]["reason"] == "no_games"
    assert await wire.refusal("shape", kind="circle", char="*", side=3) == "bad_shape"
    assert await wire.refusal("shape", kind="square", char="*", side=201) == "bad_dimension"
    assert await wire.refusal("shape", kind="rectangle", char="*", side=3) == "bad_dimension"
    assert await wire.refusal("shape", kind="square", char="\x07", side=3) == "bad_character"
    drawer.child.send_signal(signal.SIGTERM)
    assert (await wire.close_code(), (await drawer.ending()).status) == (1001, 0)


async def test_the_version_and_a_missing_size(run):
    assert (await run("shapes", "--version")).out.startswith("shapes 1.")
    assert "a size is missing" in (await run("shapes", "square")).err
