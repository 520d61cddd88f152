"""Going on after the database was damaged or deleted, from the Markdown files."""

import fcntl
import re
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.home import Home
from orchestrator.hook import places
from orchestrator.installation import Installation
from orchestrator.memory.book import HEADINGS, LEARNED, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import Memory
from orchestrator.project import GLOBAL, Project
from orchestrator.redact import redact
from orchestrator.store import events, facts, projects, revisions
from orchestrator.store.database import Database, connect_read_only
from orchestrator.store.facts import Fact
from orchestrator.text import count

_RULES = re.compile("prefer|rule|convention", re.I)


def explain(home: Home, error: sqlite3.DatabaseError) -> str:
    """What to tell the user about an error of the database, after recovering if it is damaged."""
    if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        with suppress(OSError, sqlite3.Error):
            return recover(home)
    return f"the database {home.database} failed: {error}."


def open_database(home: Home) -> Database:
    """Raises, once, to tell of a recovery. With an empty database every entry would pass for an edit."""
    has_memory = any(home.data.glob("memory/*/*.md"))
    if has_memory and not (home.database.exists() and home.database.stat().st_size):
        raise AfterwordError(recover(home))
    return Database(home.database)


def _is_sound(path: Path) -> bool:
    try:
        with closing(connect_read_only(path)) as db:
            return bool(
                db.execute("PRAGMA user_version").fetchone()[0]
                and db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
            )
    except sqlite3.Error:
        return False


def recover(home: Home) -> str:
    """Returns what to tell the user."""
    with (home.data / "recovery.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_sound(home.database):
            return f"{home.database} was damaged and is sound again. Run the command again."
        fresh = home.database.with_name("recovering.db")
        for leftover in home.data.glob("recovering.db*"):
            leftover.unlink()
        with closing(Database(fresh)) as db, db.transaction():
            recovered = sum(_recover_root(Memory(db, home, project)) for project in _projects(home))
            events.add(db, None, "recovered", {"facts": recovered})
        # With the cursors gone, a scan would pay for every session again, and read forgotten ones too.
        installation = Installation.load(home)
        installation.since = dict.fromkeys(installation.since, time.time())
        installation.watched_since = installation.watched_since and time.time()
        installation.save(home)
        kept = home.database.with_name(f"afterword.damaged-{time.time_ns()}.db")
        for suffix in ("-wal", "-shm", ""):
            if (file := Path(f"{home.database}{suffix}")).exists():
                file.rename(f"{kept}{suffix}")
        fresh.rename(home.database)
        for file in Path(places.Places(str(home.data)).recalls).glob("*.json"):
            places.write(str(file), places.read(str(file)) | {"built_from": None})
    what = f"was damaged, and is kept as {kept.name}" if kept.exists() else "was missing"
    return (
        f"{home.database} {what}. {count(recovered, 'entry', 'entries')} came back from the Markdown files. "
        "What could not: evidence, history, pending facts, reviews, pauses, spending, sync remotes, "
        "and which sessions were read or forgotten. "
        "Entries are protected only in learned.md and under a heading of rules or preferences. "
        "Run the command again."
    )


def _projects(home: Home) -> set[Project]:
    """A memory root's name is a hash; the hooks' files say whose it is."""
    files = Path(places.Places(str(home.data)).recalls).glob("*.json")
    return {GLOBAL, *(Project(root) for file in files if (root := places.read(str(file)).get("root")))}


def _recover_root(memory: Memory) -> int:
    db, project_id = memory.db, memory.project.id
    book = Book(memory.read_disk())
    kinds = {heading: kind for kind, heading in HEADINGS.items()}
    found: dict[str, Fact] = {}
    for placed in book.placed(with_summary=True):
        text = redact(placed.entry.text)
        is_a_rule = placed.path == LEARNED or bool(_RULES.search(placed.heading))
        kind, source = (
            ("preference", "user") if is_a_rule else (kinds.get(placed.heading, "reference"), "imported")
        )
        if is_a_rule or facts.fact_id(text) not in found:
            found[facts.fact_id(text)] = Fact(
                facts.fact_id(text), kind, text, source, time.time(), is_a_rule, state="live"
            )
    book.rewrite(lambda _, entry: Entry(redact(entry.text), (facts.fact_id(redact(entry.text)),)))
    if found:
        projects.register(db, memory.project)
        revisions.add(db, project_id, book.files(), "recovery", "recovery", ())
        memory.write_disk(book.files(), memory.read_disk())
    for fact in found.values():
        facts.save(db, project_id, fact)
    return len(found)
