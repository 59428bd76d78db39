"""The code of each earlier release, from the repository's history."""

import subprocess
import tarfile
from io import BytesIO
from pathlib import Path

import pytest

from tests.support.programs import program

RELEASES = ["b78ce50", "a7f1d12"]
PACKAGES = ("client", "protocol", "server", "shapes")
# For what the first release lacks: the relay, `velha admin` and bots.
since_a7f1d12 = pytest.mark.parametrize("released", RELEASES[1:], indirect=True)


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
