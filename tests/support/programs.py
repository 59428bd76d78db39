"""Finds the outside programs that tests start. A test is skipped if one is missing or broken."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.support.wire import PATIENCE


def program(name, package, trial="--version", says=""):
    """Return the program's path, if running it with `trial` works, or prints what it `says`."""
    found = find(name)
    if not (found and works(found, trial, says=says)):
        pytest.skip(f"needs a working {name}; on Debian or Ubuntu: sudo apt-get install {package}")
    return found


def find(name):
    """Look also where Debian keeps programs off a plain user's PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, versions)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found and Path(found)


@cache
def works(*command, says=""):
    try:
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE, text=True)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return says in done.stdout + done.stderr if says else done.returncode == 0
