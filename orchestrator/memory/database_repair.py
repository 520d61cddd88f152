"""Going on after the database was damaged or deleted, from the Markdown files."""

import fcntl
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.files import is_nearly_full
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory import restoring
from orchestrator.memory.recovery import adopt
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL, Project
from orchestrator.store import checks, integrity, merges, places, safeguards
from orchestrator.store.database import Database
from orchestrator.text.plain import count

_HEADER_BYTES = 100  # SQLite takes a shorter file for a new one, and overwrites it.
_SET_ASIDE = "afterword.damaged-{}.db"


def explain(data_dir: DataDir, error: sqlite3.DatabaseError) -> str:
    """What to tell the user about an error of the database, after recovering if it is damaged."""
    failure = f"the database {data_dir.database} failed: {error}."
    if data_dir.path.is_dir() and is_nearly_full(data_dir.path):
        return f"{failure} Its disk is full; make room, and run this again."
    if not integrity.suggests_damage(error):
        return failure
    try:
        return _recover(data_dir) or f"{failure} It has been checked, and its index rebuilt; run this again."
    except (OSError, sqlite3.Error) as second:
        return f"{failure} It could not be recovered yet: {second}."


def open_database(data_dir: DataDir) -> Database:
    """Raises, once, to tell of a recovery."""
    restoring.settle(data_dir)
    if not data_dir.database.exists() or data_dir.database.stat().st_size < _HEADER_BYTES:
        was_in_use = (
            any(data_dir.path.glob("memory/*/*.md")) or safeguards.file_beside(data_dir.database).exists()
        )
        if was_in_use and (news := _recover(data_dir)):
            raise AfterwordError(news)
    db = Database(data_dir.database)
    if restoring.is_under_way(data_dir):  # It began meanwhile.
        db.close()
        return open_database(data_dir)
    if not db.is_read_only and merges.unfinished(db):
        from orchestrator.memory import merging  # Slow to import, and needed only after a kill.

        with suppress(AfterwordError, OSError):  # The next opening tries again.
            merging.finish(db, data_dir)
    return db


def set_aside(data_dir: DataDir) -> list[Path]:
    return sorted(data_dir.path.glob(_SET_ASIDE.format("*")))


def _recover(data_dir: DataDir) -> str | None:
    """What to tell the user; None if the database is sound, perhaps thanks to another process."""
    with data_dir.recovery_lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if integrity.is_sound(data_dir.database):
            return None
        fresh = data_dir.database.with_name("recovering.db")
        for leftover in data_dir.path.glob("recovering.db*"):
            leftover.unlink()
        recalls = {str(file): json_files.read(str(file)) for file in Path(data_dir.recalls).glob("*.json")}
        # A memory root's name is a hash. One whose project is not found here is adopted when next used.
        known = [Project(each["root"], each.get("id", "")) for each in recalls.values() if each.get("root")]
        with closing(Database(fresh)) as db, db.transaction():
            safeguards.restore(db)
            known += [places.project_of(db, each) for each in reversed(places.last_known(db))]
            recovered = sum(
                adopt(ProjectMemory(db, data_dir, each)) for each in dict.fromkeys([GLOBAL, *known])
            )
            lost_checks = checks.remove_orphans(db)
        kept = data_dir.database.with_name(_SET_ASIDE.format(time.time_ns()))
        for suffix in ("-wal", "-shm", ""):
            if (file := Path(f"{data_dir.database}{suffix}")).exists():
                file.rename(f"{kept}{suffix}")
        fresh.rename(data_dir.database)
        for path, recall in recalls.items():
            if "built_from" in recall:
                json_files.write(path, recall | {"built_from": None})
    what = f"was damaged, and is kept as {kept.name}" if kept.exists() else "was missing"
    news = (
        f"{data_dir.database} {what}. {count(recovered, 'entry', 'entries')} came back "
        "from the Markdown files. "
        "What could not: evidence, history, pending facts, reviews, spending and sync remotes. "
        "Entries are protected only in learned.md and under a heading of rules or preferences."
    )
    if lost_checks:
        news += f" {count(lost_checks, 'check')} ended, since the rule did not come back."
    json_files.write(data_dir.news, {"line": news, "at": time.time()})
    return f"{news} Run the command again."
