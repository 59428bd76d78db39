"""What a SQLite file holds, read without the store's own code."""

import sqlite3
from contextlib import closing


def contents(path):
    """Its format, and its tables and rows as SQL."""
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], sorted(db.iterdump())
