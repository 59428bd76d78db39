"""Each release's commands play against today's, both ways round."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

from tests.support.programs import program

RELEASES = ["b78ce50"]
PACKAGES = ("client", "protocol", "server", "shapes")


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    """The variables that make `velha` run a release's code."""
    command = [program("git", "git"), "archive", request.param, *PACKAGES]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history; in a shallow clone: git fetch --unshallow")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        for member in filter(tarfile.TarInfo.isfile, files):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(files.extractfile(member).read())
    return {"PYTHONPATH": ":".join(str(folder / package) for package in PACKAGES)}


@pytest.mark.parametrize("old", ["server", "clients"])
async def test_a_rated_game_across_versions(released, old, spawn, run, tmp_path):
    server_env, client_env = (released, {}) if old == "server" else ({}, released)
    server = await spawn("velha", "serve", "--host", "127.0.0.1", "--port", 0, env=server_env)
    await server.ready()
    where = ("--server", server.url)
    ana_env, rui_env = ({**client_env, "VELHA_HOME": str(tmp_path / name)} for name in "ar")
    ana = await spawn("velha", "quick", *where, "--name", "Ana", env=ana_env)
    await ana.expect("Waiting for an opponent")
    rui = await spawn("velha", "quick", *where, "--name", "Rui", env=rui_env)
    ana.type("say hello\n0 0\n0 1\n0 2\n")
    ending = await rui.ending("1 0\n1 1\n")
    assert (ending.status, (await ana.ending("")).status) == (0, 0)
    assert "Ana says: hello" in ending.out and "Ana (X) wins" in ending.out
    assert "1516" in (await run("velha", "top", *where, env=ana_env)).out
