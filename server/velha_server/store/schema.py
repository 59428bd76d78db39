"""The tables, and the statements that read the same in SQLite and PostgreSQL.

MIGRATIONS[n] takes a database from version n to n + 1. A released step never changes: add one.
`{id}` stands for each database's own way to number rows. `rewrites` has what SQL cannot do.
"""

from velha_common.errors import Failure
from velha_protocol.replies import VARIANTS

MIGRATIONS = [
    """
    CREATE TABLE rooms (
        id {id},
        code TEXT NOT NULL UNIQUE,
        seq BIGINT NOT NULL,
        state TEXT NOT NULL,
        due BIGINT NOT NULL,
        listed INTEGER NOT NULL,
        queued INTEGER NOT NULL,
        token0 TEXT UNIQUE,
        token1 TEXT
    );
    CREATE INDEX rooms_due ON rooms (due);
    CREATE INDEX rooms_listed ON rooms (id) WHERE listed = 1;
    CREATE INDEX rooms_queued ON rooms (id) WHERE queued > 0;
    CREATE UNIQUE INDEX rooms_newly_queued ON rooms (queued) WHERE queued = 1;
    CREATE INDEX rooms_token1 ON rooms (token1) WHERE token1 IS NOT NULL;

    CREATE TABLE games (
        id {id},
        room TEXT NOT NULL,
        number INTEGER NOT NULL,
        x TEXT,
        o TEXT,
        record TEXT NOT NULL,
        UNIQUE (room, number)
    );
    CREATE INDEX games_x ON games (x, id) WHERE x IS NOT NULL;
    CREATE INDEX games_o ON games (o, id) WHERE o IS NOT NULL;

    CREATE TABLE ratings (
        player TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        rating INTEGER NOT NULL,
        games INTEGER NOT NULL
    );
    CREATE INDEX ratings_rank ON ratings (rating DESC, player);

    CREATE TABLE clock (ms BIGINT NOT NULL, last_node BIGINT NOT NULL);
    INSERT INTO clock VALUES (0, 0);
    """,
    """
    CREATE TABLE retired_codes (code TEXT PRIMARY KEY);
    CREATE TABLE damaged_rooms (code TEXT PRIMARY KEY, state TEXT);
    CREATE TABLE names (player TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE bans (
        subject TEXT PRIMARY KEY,
        address TEXT,
        until BIGINT,
        wants_address INTEGER NOT NULL
    );
    CREATE TABLE admin_log (
        id {id},
        at BIGINT NOT NULL,
        action TEXT NOT NULL,
        subject TEXT,
        rooms TEXT NOT NULL
    );
    """,
    """
    ALTER TABLE rooms ADD COLUMN variant TEXT NOT NULL DEFAULT 'classic';
    DROP INDEX rooms_newly_queued;
    CREATE UNIQUE INDEX rooms_newly_queued ON rooms (variant) WHERE queued = 1;

    CREATE TABLE ultimate_ratings (
        player TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        rating INTEGER NOT NULL,
        games INTEGER NOT NULL
    );
    CREATE INDEX ultimate_ratings_rank ON ultimate_ratings (rating DESC, player);
    """,
    # Nodes of earlier formats never look at the format again. But each session of theirs starts by
    # preparing a write to `ratings`, so this also keeps out one that was cut off meanwhile.
    """
    ALTER TABLE ratings RENAME TO classic_ratings;
    ALTER TABLE classic_ratings ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE ultimate_ratings ADD COLUMN automated INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE games ADD COLUMN analysis TEXT;

    CREATE TABLE tournaments (
        id {id},
        code TEXT NOT NULL UNIQUE,
        organiser TEXT NOT NULL UNIQUE,
        seq BIGINT NOT NULL,
        state TEXT NOT NULL,
        due BIGINT,
        ended_at BIGINT
    );
    CREATE INDEX tournaments_due ON tournaments (due) WHERE due IS NOT NULL;
    """,
]
FORMAT = len(MIGRATIONS)

RATING_TABLES = {variant: f"{variant}_ratings" for variant in VARIANTS}

# A code is never used twice, so that an old link cannot open a stranger's game.
INSERT_ROOM = """
    INSERT INTO rooms (code, seq, state, due, listed, queued, token0, token1, variant)
    SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9
    WHERE NOT EXISTS (SELECT 1 FROM games WHERE room = $1)
        AND NOT EXISTS (SELECT 1 FROM retired_codes WHERE code = $1)
    ON CONFLICT DO NOTHING
"""
RETIRE_CODE = "INSERT INTO retired_codes VALUES ($1) ON CONFLICT DO NOTHING"
INSERT_GAME = "INSERT INTO games (room, number, x, o, record) VALUES ($1, $2, $3, $4, $5)"
SELECT_RECORD = "SELECT record FROM games WHERE room = $1 AND number = $2"
UPDATE_RECORD = "UPDATE games SET record = $3 WHERE room = $1 AND number = $2"
SAVE_RATING = {
    variant: f"""
        INSERT INTO {table} VALUES ($1, $2, $3, 1, $4) ON CONFLICT (player) DO UPDATE SET
        name = excluded.name, rating = excluded.rating, games = {table}.games + 1,
        automated = excluded.automated
    """
    for variant, table in RATING_TABLES.items()
}


def pending_migrations(version: int, id_column: str, where: object) -> list[str]:
    if version > len(MIGRATIONS):
        raise Failure(
            "{where} was written by a newer Velha (format {found}; this one reads up to {known}). "
            "It is untouched. Update Velha, or use other storage.",
            where=where,
            found=version,
            known=len(MIGRATIONS),
        )
    return [step.replace("{id}", id_column) for step in MIGRATIONS[version:]]


def check_current(version: int, where: object) -> None:
    """For all but a server: the release that is in use may still need the older format."""
    if pending_migrations(version, "", where):
        raise Failure(
            "{where} was written by an older Velha (format {found}; this one uses {known}). "
            "It is untouched. Use that Velha, or first upgrade it with this one's `velha serve`.",
            where=where,
            found=version,
            known=len(MIGRATIONS),
        )
