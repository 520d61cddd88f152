"""The sessions on which a converter has failed. Hooks' workers do not run it on them again unasked."""

import os

from orchestrator.project import GLOBAL
from orchestrator.store import notices
from orchestrator.store.database import Database
from orchestrator.text.plain import clean, count

FIX = "Mend the converter, then run `afterword drain`."


def add(db: Database, path: str, stamp: str, host: str, message: str) -> None:
    with db.transaction():
        db.execute(
            "INSERT OR REPLACE INTO unconverted VALUES (?, ?, ?, ?)",
            *(os.fsencode(path), stamp, host, clean(message)),
        )
        line = f"The converter of {host} fails, so a session was not read. `afterword status` has the cause."
        notices.add(db, GLOBAL.id, f"converter {host}", line)


def remove(db: Database, path: str) -> None:
    with db.transaction():
        host = db.value("DELETE FROM unconverted WHERE path = ? RETURNING host", os.fsencode(path))
        if host and not db.value("SELECT 1 FROM unconverted WHERE host = ?", host):
            notices.withdraw(db, GLOBAL.id, f"converter {host}")


def stamps(db: Database) -> dict[str, str]:
    """The stamp with which each has failed, by its path."""
    return {os.fsdecode(path): stamp for path, stamp in db.execute("SELECT path, stamp FROM unconverted")}


def retry_all(db: Database) -> None:
    for path in stamps(db):
        remove(db, path)


def problems(db: Database) -> dict[str, str]:
    """What to tell the user about each host whose converter has failed."""
    query = "SELECT host, message, count(*) - 1, min(rowid) FROM unconverted GROUP BY host"
    return {
        host: message + (f" It failed on {count(more, 'more session')} too." if more else "")
        for host, message, more, _ in db.execute(query)
    }
