"""Going on after the database was damaged or deleted, from the Markdown files."""

import fcntl
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.files import is_nearly_full
from orchestrator.home import Home
from orchestrator.hook import data_dir
from orchestrator.memory.recovery import adopt
from orchestrator.memory.root import Memory
from orchestrator.project import GLOBAL, Project
from orchestrator.store import backup, integrity
from orchestrator.store.database import Database
from orchestrator.text.plain import count

_HEADER_BYTES = 100  # SQLite takes a shorter file for a new one, and overwrites it.
_SET_ASIDE = "afterword.damaged-{}.db"


def explain(home: Home, error: sqlite3.DatabaseError) -> str:
    """What to tell the user about an error of the database, after recovering if it is damaged."""
    failure = f"the database {home.database} failed: {error}."
    if home.data.is_dir() and is_nearly_full(home.data):
        return f"{failure} Its disk is full; make room, and run this again."
    if not integrity.suggests_damage(error):
        return failure
    try:
        return _recover(home) or f"{failure} It has been checked, and its index rebuilt; run this again."
    except (OSError, sqlite3.Error) as second:
        return f"{failure} It could not be recovered yet: {second}."


def open_database(home: Home) -> Database:
    """Raises, once, to tell of a recovery."""
    if not home.database.exists() or home.database.stat().st_size < _HEADER_BYTES:
        was_in_use = any(home.data.glob("memory/*/*.md")) or backup.file_beside(home.database).exists()
        if was_in_use and (news := _recover(home)):
            raise AfterwordError(news)
    return Database(home.database)


def set_aside(home: Home) -> list[Path]:
    return sorted(home.data.glob(_SET_ASIDE.format("*")))


def _recover(home: Home) -> str | None:
    """What to tell the user; None if the database is sound, perhaps thanks to another process."""
    where = data_dir.Places(str(home.data))
    with (home.data / "recovery.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if integrity.is_sound(home.database):
            return None
        fresh = home.database.with_name("recovering.db")
        for leftover in home.data.glob("recovering.db*"):
            leftover.unlink()
        recalls = {str(file): data_dir.read(str(file)) for file in Path(where.recalls).glob("*.json")}
        # A memory root's name is a hash. One whose project is not found here is adopted when next used.
        known = {GLOBAL, *(Project(recall["root"]) for recall in recalls.values() if recall.get("root"))}
        with closing(Database(fresh)) as db, db.transaction():
            backup.restore(db)
            recovered = sum(adopt(Memory(db, home, project)) for project in known)
        kept = home.database.with_name(_SET_ASIDE.format(time.time_ns()))
        for suffix in ("-wal", "-shm", ""):
            if (file := Path(f"{home.database}{suffix}")).exists():
                file.rename(f"{kept}{suffix}")
        fresh.rename(home.database)
        for path, recall in recalls.items():
            if "built_from" in recall:
                data_dir.write(path, recall | {"built_from": None})
    what = f"was damaged, and is kept as {kept.name}" if kept.exists() else "was missing"
    news = (
        f"{home.database} {what}. {count(recovered, 'entry', 'entries')} came back from the Markdown files. "
        "What could not: evidence, history, pending facts, reviews, spending and sync remotes. "
        "Entries are protected only in learned.md and under a heading of rules or preferences."
    )
    data_dir.write(where.recovered, {"line": news, "at": time.time()})
    return f"{news} Run the command again."
