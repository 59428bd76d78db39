"""Only a server changes a store's format, and on SQLite it keeps a copy first."""

import asyncio
import logging
import shutil
import sqlite3
from pathlib import Path

import asyncpg
import pytest
from click.testing import CliRunner

from tests.support.stored import contents
from velha_common.errors import Failure
from velha_server.admin.backup import back_up
from velha_server.admin.restore import restore
from velha_server.cli.admin import admin
from velha_server.store import schema
from velha_server.store.transfer import copy_to_postgres

FIXTURES = Path(__file__).parents[1] / "fixtures"
ARGUMENTS = {
    "ban": ["Ana"],
    "close": ["K7M2QX"],
    "erase": ["Ana"],
    "prune": ["--days", "0"],
    "rename": ["Ana", "Bia"],
    "unban": ["Ana"],
}


@pytest.fixture(params=range(1, schema.FORMAT))
def version(request):
    return request.param


@pytest.fixture
def data(version, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{version}/server", tmp_path / "data")


@pytest.fixture
async def db(database, stack):
    db = await asyncpg.connect(database)
    stack.callback(db.terminate)
    return db


async def check_that_admin_refuses(*where):
    for name in admin.commands.keys() - {"backup", "restore"}:
        words = [name, *ARGUMENTS.get(name, []), *where]
        result = await asyncio.to_thread(CliRunner().invoke, admin, words)
        assert "written by an older Velha" in str(result.exception), name


async def test_admin_leaves_an_older_file_untouched(data):
    before = (data / "velha.db").read_bytes()
    await check_that_admin_refuses("--data", str(data))
    assert (data / "velha.db").read_bytes() == before


async def test_admin_and_copy_store_leave_an_older_database_untouched(version, data, database, db):
    await db.execute((FIXTURES / f"postgres-{version}.sql").read_text())
    await check_that_admin_refuses("--store", database)
    with pytest.raises(Failure, match="written by an older Velha"):
        await copy_to_postgres(data, database)
    assert await db.fetchval("SELECT version FROM public.cluster") == version


async def test_copy_store_reads_an_older_file_and_leaves_it_so(version, data, database, db):
    before = contents(data / "velha.db")
    variants = [("classic",), ("ultimate",)] if version >= 3 else [("classic",)]
    n = len(variants)
    assert await copy_to_postgres(data, database) == {"rooms": 2 * n, "games": n, "ratings": 2 * n}
    assert await db.fetch("SELECT DISTINCT variant FROM rooms ORDER BY 1") == variants
    assert contents(data / "velha.db") == before


def test_a_backup_and_its_restore_keep_the_format(data, tmp_path):
    before = contents(data / "velha.db")
    back_up(data, tmp_path / "backup.db")
    aside = restore(data, tmp_path / "backup.db", lambda: None)
    assert contents(data / "velha.db") == contents(aside / "velha.db") == before


async def test_a_server_keeps_a_copy_to_go_back_to(version, data, start_server, caplog):
    caplog.set_level(logging.INFO)
    before = contents(data / "velha.db")
    for _ in range(2):
        await (await start_server()).stop()
    assert contents(data / "velha.db")[0] == schema.FORMAT

    restore(data, copy := data / f"before-upgrade-format-{version}.db", lambda: None)
    assert contents(data / "velha.db") == before
    assert list(data.glob("before-upgrade*")) == [copy]
    assert (caplog.text.count(str(copy)), copy.stat().st_mode & 0o077) == (1, 0)


async def test_a_new_store_gets_no_copy(server, tmp_path):
    assert list((tmp_path / "data").glob("before-upgrade*")) == []


async def test_with_no_room_for_the_copy_nothing_is_upgraded(data, start_server, monkeypatch):
    def connect(path, connect=sqlite3.connect, **options):
        db = connect(path, **options)
        if "before-upgrade" in str(path):
            db.execute("PRAGMA max_page_count = 3")
        return db

    before = contents(data / "velha.db")
    monkeypatch.setattr(sqlite3, "connect", connect)
    with pytest.raises(Failure, match=r"disk is full.*free space"):
        await start_server()
    assert (contents(data / "velha.db"), list(data.glob("before-upgrade*"))) == (before, [])


async def test_a_last_step_that_fails_undoes_the_first(data, start_server, monkeypatch):
    before = contents(data / "velha.db")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "NONSENSE;"])
    with pytest.raises(Failure, match="NONSENSE"):
        await start_server()
    assert contents(data / "velha.db") == before
