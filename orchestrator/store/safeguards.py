"""A second copy of what must outlive the database.

That is pauses, forgettings, private marks, exports, checks and places.
It holds ids, times, paths and the flags of checks, never the words of a fact.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.files import write_atomically
from orchestrator.store import merges
from orchestrator.store.database import Database

_ROWS = {
    "pauses": "1",
    "forgotten_sessions": "1",
    "read_turns": "reader = 'forgotten'",
    "facts": "retired_as = 'forgotten'",
    "exports": "1",
    "checks": "NOT has_ended",
    "places": "1",
}
_PRIVATE = "SELECT project_id, id FROM facts WHERE private AND state != 'retired'"
_OUTLAST_A_RESTORE = ("pauses", "forgotten_sessions", "read_turns", "facts", "exports")


def file_beside(database: Path) -> Path:
    return database.with_name("safeguards.json")


def save(db: Database) -> None:
    """Write the copy. Call it in the transaction that changes any of its rows."""
    tables = {
        table: [dict(row) for row in db.execute(f"SELECT * FROM {table} WHERE {condition}")]
        for table, condition in _ROWS.items()
    }
    tables["private"] = [dict(row) for row in db.execute(_PRIVATE)]
    write_atomically(file_beside(db.path), json.dumps(tables, default=os.fsdecode))


def save_private_marks(db: Database, project_id: str) -> None:
    """Write the copy if a project's private facts have changed. Too many places change them to `save`."""
    now = {row["id"] for row in db.execute(f"{_PRIVATE} AND project_id = ?", project_id)}
    if now != private_ids(db, project_id):
        save(db)


def private_ids(db: Database, project_id: str) -> set[str]:
    """The facts that the copy knows to be private."""
    return {mark["id"] for mark in _load(db).get("private", ()) if mark["project_id"] == project_id}


def _load(db: Database) -> dict[str, list[dict[str, Any]]]:
    tables = {}
    with suppress(FileNotFoundError, ValueError):
        tables = json.loads(file_beside(db.path).read_bytes())
    return tables


def restore(db: Database) -> None:
    """Put the copy's rows into an empty database."""
    tables = _load(db)
    for table in _ROWS:
        columns = [column["name"] for column in db.execute(f"PRAGMA table_info({table})")]
        for row in tables.get(table, ()):
            row |= {name: os.fsencode(row[name]) for name in ("path", "outer_root") if name in row}
            names = [name for name in columns if name in row]
            insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
            db.execute(insert, *(row[name] for name in names))


def carry_over(present: Database, restored: Database) -> None:
    """Add pauses, forgettings, private marks and exports to a database that will take this one's place."""
    for project_id, id_ in present.execute("SELECT project_id, id FROM facts WHERE private"):
        restored.execute(  # The backup may have the fact in a project that was merged into this one since.
            "UPDATE facts SET private = 1 WHERE id = ? AND project_id IN (SELECT value FROM json_each(?))",
            *(id_, json.dumps(merges.parts_of(present, project_id))),
        )
    for project_id, since in present.execute("SELECT project_id, since FROM pauses"):  # It may have ended.
        restored.execute("DELETE FROM pauses WHERE project_id IS ? AND since = ?", project_id, since)
    for table in _OUTLAST_A_RESTORE:
        for row in present.execute(f"SELECT * FROM {table} WHERE {_ROWS[table]}"):
            values = {name: value for name, value in dict(row).items() if name != "seq"}
            # A fact that is there has been erased already, and other rows know it by its number.
            insert = f"INSERT OR {'IGNORE' if table == 'facts' else 'REPLACE'} INTO {table}"
            marks = ", ".join("?" * len(values))
            restored.execute(f"{insert} ({', '.join(values)}) VALUES ({marks})", *values.values())
