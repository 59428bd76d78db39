"""Kill a real command before each of its changes to a folder, in turn."""

import itertools
import shutil
import signal
import sys

# Python raises each of these events just before it does the thing.
_KILLER = """
import os, runpy, signal, sys

EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "sqlite3.connect"}
_, step, folder, *sys.argv = sys.argv
steps_left = int(step)

def count(event, arguments):
    global steps_left
    if event in EVENTS and folder in str(arguments):
        if not steps_left:
            os.kill(os.getpid(), signal.SIGKILL)
        steps_left -= 1

sys.addaudithook(count)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


async def killed_at_each_step(run, folder, *command):
    """Yield after each kill, and last after a run that ends by itself. Each has a fresh folder."""
    original = shutil.copytree(folder, f"{folder}-original")
    for step in itertools.count():
        ending = await run(*command, prefix=(sys.executable, "-c", _KILLER, str(step), folder))
        yield ending
        if ending.status != -signal.SIGKILL:
            return
        shutil.rmtree(folder)
        shutil.copytree(original, folder)
