"""Telling a damaged database from one that is only busy, or on a bad disk."""

import sqlite3
from contextlib import closing
from pathlib import Path

from orchestrator.store import migrations
from orchestrator.store.database import SEARCH_INDEXES, Database, connect_read_only

_SCHEMA = "SELECT name, sql FROM sqlite_master"


def suggests_damage(error: sqlite3.Error) -> bool:
    """Whether an error may come from damage. Bad text has no code, and a bad schema the general one."""
    code = getattr(error, "sqlite_errorcode", None) or sqlite3.SQLITE_ERROR
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def is_sound(path: Path) -> bool:
    """Whether the database is undamaged. Its search index is rebuilt first, which loses nothing."""
    try:
        if not path.exists() or not _reads_whole(path):
            return False
        with closing(Database(path)) as db, db.transaction():
            for index in SEARCH_INDEXES:  # With this record damaged, an index cannot even be rebuilt.
                db.execute(f"REPLACE INTO {index}_data VALUES (10, zeroblob(7))")
            db.rebuild_search_index()
            if db.value("PRAGMA integrity_check") != "ok":
                raise sqlite3.DatabaseError
    except UnicodeDecodeError:
        return False
    except sqlite3.Error as error:
        if suggests_damage(error):
            return False
        raise
    return True


def _reads_whole(path: Path) -> bool:
    """Whether it has the schema of its version. Raises if a row cannot be read."""
    with closing(connect_read_only(path)) as db, closing(sqlite3.connect(":memory:")) as model:
        db.text_factory = str
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version <= 0:
            return False
        model.executescript(migrations.script(0, version))
        if not {*model.execute(_SCHEMA)} <= {*map(tuple, db.execute(_SCHEMA))}:
            return False
        for [table] in model.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%'"):
            for _ in db.execute(f"SELECT * FROM {table}"):
                pass
    return True
