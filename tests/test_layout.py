"""What import-linter cannot check of the layout."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SQL = re.compile(r"\b(SELECT|INSERT INTO|DELETE FROM|UPDATE|LIKE|PRAGMA|VACUUM)\s")


def test_all_the_sql_is_in_the_store():
    sources = ROOT.glob("*/velha_*/**/*.py")
    folders = {path.parent for path in sources if SQL.search(path.read_text(encoding="utf-8"))}
    assert folders == {ROOT / "server/velha_server/store"}
