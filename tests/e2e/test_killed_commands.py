"""A restore, a backup or an upgrade that is killed at any step loses nothing."""

import re
import shlex
import shutil
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

from tests.support.killing import killed_at_each_step
from tests.support.stored import contents
from tests.support.wire import X_WINS, play
from velha_common.errors import Failure
from velha_server.admin import opened
from velha_server.admin.backup import back_up
from velha_server.admin.restore import restore
from velha_server.store import schema
from velha_server.store.transfer import copy_to_postgres

FORMAT_1 = Path(__file__).parents[1] / "fixtures/format-1/server"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "my-data"


@pytest.fixture
async def backup(server, pair, data, tmp_path):
    """It has 2 moves. `data` is as a crash leaves it, with 5 moves that are only in its log."""
    ana, rui = await pair(server)
    await play(ana, rui, X_WINS[:2])
    back_up(tmp_path / "data", tmp_path / "backup.db")
    await play(ana, rui, X_WINS[2:])
    shutil.copytree(tmp_path / "data", data)
    await server.stop()
    return tmp_path / "backup.db"


@pytest.fixture
def moves_in(start_server):
    async def serve_and_count(folder):
        server = await start_server(data=folder)
        rooms = await server.node.store.query("SELECT code FROM rooms")
        moves = [len((await server.node.store.load(code)).game.moves) for (code,) in rooms]
        await server.stop()
        return moves

    return serve_and_count


async def test_a_killed_restore_leaves_the_old_data_or_the_backup_or_the_line_to_run(
    backup, data, run, moves_in
):
    found, command = [], ("velha", "admin", "restore", backup, "--data", data, "--yes")
    async for _ in killed_at_each_step(run, data, *command):
        try:
            moves = await moves_in(data)
            found.append(moves)
        except Failure as refusal:
            found.append("refused")
            line = re.search("run: (.*)", str(refusal))[1]
            assert "The old data is in" in (await run(*shlex.split(line), stdin="y\n")).out
            moves = await moves_in(data)
            assert moves == [2]
        if moves == [2]:
            (aside,) = data.glob("before-restore-*")
            assert await moves_in(aside) == [5]
    assert [each for each, _ in groupby(found)] == [[5], "refused", [2]]


@pytest.fixture
def interrupt(backup, data, monkeypatch):
    """Press Ctrl-C in a restore, as it is about to move the file of that name."""

    def restore_until(name):
        def replace(file, target, replace=Path.replace):
            if file.name == name and ".velha-backup-" not in file.parent.name:
                raise KeyboardInterrupt
            return replace(file, target)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Path, "replace", replace)
            restore(data, backup, lambda: None)

    return restore_until


@pytest.mark.parametrize("name", ["velha.db", "restoring.db"])
async def test_no_command_takes_half_a_restore_for_the_store(interrupt, backup, data, name):
    interrupt(name)
    with pytest.raises(Failure, match="restore has not finished"):
        back_up(data, backup)
    with pytest.raises(Failure, match="restore has not finished"):
        await copy_to_postgres(data, "postgresql://127.0.0.1:1/velha")
    with pytest.raises(Failure, match="restore has not finished"):
        async with opened(None, data):
            pass


async def test_an_unfinished_restore_can_be_undone(interrupt, data, moves_in):
    interrupt("restoring.db")
    restore(data, *data.glob("before-restore-*/velha.db"), lambda: None)
    assert await moves_in(data) == [5]


async def test_a_file_put_in_by_hand_does_not_replace_the_old_data(
    interrupt, backup, data, moves_in
):
    interrupt("restoring.db")
    shutil.copy(backup, data / "velha.db")
    with pytest.raises(Failure, match="Move it away"):
        restore(data, backup, lambda: None)
    (data / "velha.db").unlink()
    assert await moves_in(restore(data, backup, lambda: None)) == [5]


async def test_a_killed_backup_leaves_the_last_one_or_the_new_one(backup, data, run, moves_in):
    (backups := data.with_name("backups")).mkdir()
    found, target = [], shutil.copy(backup, backups / "velha.db")
    command = ("velha", "admin", "backup", target, "--data", data, "--yes")
    async for _ in killed_at_each_step(run, backups, *command):
        found.append(await moves_in(backups))
    assert [each for each, _ in groupby(found)] == [[2], [5]]


async def test_a_killed_upgrade_leaves_the_old_format_or_a_copy_of_it(data, server, run):
    shutil.copytree(FORMAT_1, data)
    old, formats = contents(data / "velha.db"), set()
    # The port is taken, so a server that is not killed stops once it has opened its store.
    command = ("velha", "serve", "--host", "127.0.0.1", "--port", server.port, "--data", data)
    async for _ in killed_at_each_step(run, data, *command):
        formats.add((found := contents(data / "velha.db"))[0])
        assert found == old or contents(data / "before-upgrade-format-1.db") == old
    assert formats == {1, schema.FORMAT}


DIE_IN_A_WRITE = """
import os, sqlite3, sys
sqlite3.connect(sys.argv[1]).executescript(
    "PRAGMA cache_size = 1; BEGIN; DELETE FROM rooms;"
    "INSERT INTO damaged_rooms VALUES ('A', zeroblob(1000000))"
)
os._exit(0)
"""


@pytest.fixture
def with_journal(backup, tmp_path):
    """A restored folder, as a first start leaves it if it is killed before it has a log."""
    (folder := tmp_path / "restored").mkdir()
    restore(folder, backup, lambda: None)
    subprocess.check_call([sys.executable, "-c", DIE_IN_A_WRITE, folder / "velha.db"])
    assert (folder / "velha.db-journal").stat().st_size
    return folder


async def test_a_server_starts_on_a_file_with_a_journal(with_journal, moves_in):
    assert await moves_in(with_journal) == [2]


async def test_the_old_journal_is_not_rolled_back_over_a_backup(with_journal, data, moves_in):
    aside = restore(with_journal, data / "velha.db", lambda: None)
    assert (await moves_in(with_journal), await moves_in(aside)) == ([5], [2])
