"""`velha admin restore`, and what a backup that was killed leaves behind."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.support.wire import X_WINS, play
from velha_server.admin.scratch import scratch_in
from velha_server.cli.admin import backup as backup_command

OLD_BACKUP = Path(__file__).parents[1] / "fixtures/format-1/server/velha.db"


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def admin(run, data):
    return lambda *words: run("velha", "admin", *words, "--data", data, "--yes")


async def test_after_a_crash_the_backup_wins_over_the_old_log(
    spawn, admin, pair, connect, start_server, data, tmp_path
):
    server = await spawn("velha", "serve", "--host", "127.0.0.1", "--port", 0, "--data", data)
    ana, rui = await pair(await server.ready())
    await play(ana, rui, X_WINS[:2])
    await admin("backup", backup := tmp_path / "backup.db")
    await play(ana, rui, X_WINS[2:])
    assert "Stop it first" in (await admin("restore", backup)).err
    await server.kill()

    assert (await admin("restore", backup)).status == 0
    (aside,) = data.glob("before-restore-*")
    for folder, ply in [(data, 2), (aside, 5)]:
        wire = await connect(await start_server(data=folder))
        assert (await wire.do("peek", room=ana.room))["state"]["ply"] == ply


@pytest.mark.parametrize(
    "content", [b"", b"a shopping list\n" * 99, OLD_BACKUP.read_bytes()[:9000]], ids=len
)
async def test_a_bad_backup_changes_nothing(admin, data, tmp_path, content):
    data.mkdir()
    shutil.copy(OLD_BACKUP, data)
    (bad := tmp_path / "bad.db").write_bytes(content)
    assert "is not a whole backup" in (await admin("restore", bad)).err
    assert [file.name for file in data.iterdir()] == ["velha.db"]


async def test_a_folder_with_no_store_does_not_pass_for_the_servers(admin, data):
    backup = shutil.copy(OLD_BACKUP, data.parent)
    mistyped = await admin("restore", backup)
    assert (mistyped.status, "There is no folder" in mistyped.err) == (1, True)
    data.mkdir()
    assert f"to {data}. That folder had no store." in (await admin("restore", backup)).out


def test_a_backup_replaces_one_that_root_made(data, tmp_path, monkeypatch):
    data.mkdir()
    shutil.copy(OLD_BACKUP, data)
    (roots := tmp_path / "Tue.db").touch(mode=0)
    monkeypatch.setattr(os, "access", lambda path, _: path != str(roots))  # Even to root.
    monkeypatch.setattr(os, "nice", lambda _: None)
    result = CliRunner().invoke(backup_command, [str(roots), "--data", str(data), "--yes"])
    assert result.output.startswith(f"Wrote {roots}")


async def test_what_is_restored_belongs_to_the_folders_owner(admin, data, tmp_path):
    data.mkdir()
    shutil.copy(OLD_BACKUP, data)
    os.chown(data, owner := os.geteuid() or 12345, -1)
    assert (await admin("restore", shutil.copy(OLD_BACKUP, tmp_path))).status == 0
    assert {file.stat().st_uid for file in data.iterdir()} == {owner}
    assert (data / "velha.db").stat().st_mode & 0o077 == 0


async def test_a_backup_is_not_put_under_another_stores_log(admin, data, start_server, tmp_path):
    data.mkdir()
    shutil.copy(OLD_BACKUP, data)
    await start_server(data=tmp_path / "other")
    assert "another server's store" in (await admin("backup", tmp_path / "other/velha.db")).err


def test_a_killed_backups_copy_is_removed_and_a_running_ones_is_not(tmp_path):
    (killed := tmp_path / ".velha-backup-killed").mkdir()
    (killed / "velha.db").touch()
    with scratch_in(tmp_path) as running, scratch_in(tmp_path):
        assert (killed.exists(), running.exists()) == (False, True)
    assert list(tmp_path.iterdir()) == []
