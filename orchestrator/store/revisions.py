"""Every version of the memory files."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from orchestrator.store.database import Database
from orchestrator.store.facts import Retirement

Files = dict[str, str]  # Text by path, relative to the memory root.
Cause = Literal["consolidate", "remember", "edit", "rollback", "forget", "sync", "rewind", "join", "recovery"]
_COLUMNS = "number, made_at, cause, author, written, restores"
_LATEST = "ORDER BY number DESC LIMIT 1"


@dataclass(frozen=True)
class Revision:
    number: int = 0
    made_at: float = 0
    cause: Cause | None = None
    author: str = ""
    written: bool = True
    restores: int | None = None


def head(db: Database, project_id: str) -> Revision:
    """The latest revision; number 0, with no files, before the first."""
    row = db.row(f"SELECT {_COLUMNS} FROM revisions WHERE project_id = ? {_LATEST}", project_id)
    return Revision(*row) if row else Revision()


def files(db: Database, project_id: str, number: int) -> Files:
    query = (
        "SELECT path, text FROM revision_files JOIN contents USING (hash) WHERE project_id = ? AND number = ?"
    )
    return dict(db.execute(query, project_id, number).fetchall())


def add(
    db: Database,
    project_id: str,
    content: Files,
    cause: Cause,
    author: str,
    changing: Iterable[str],
    restores: int | None = None,
) -> int:
    """Record a revision. Call it before the facts in `changing` get their new states."""
    number = head(db, project_id).number + 1
    db.execute(
        "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, 0, ?)",
        project_id,
        number,
        time.time(),
        cause,
        author,
        restores,
    )
    replace_files(db, project_id, number, content)
    db.execute_many(
        "INSERT OR IGNORE INTO revision_facts SELECT project_id, ?, id, state, retired_as, retired_note,"
        " superseded_by FROM facts WHERE project_id = ? AND id = ?",
        ((number, project_id, id_) for id_ in changing),
    )
    return number


def last_written(db: Database, project_id: str) -> int:
    return int(
        db.value("SELECT max(number) FROM revisions WHERE project_id = ? AND written", project_id) or 0
    )


def mark_written(db: Database, project_id: str) -> None:
    db.execute("UPDATE revisions SET written = 1 WHERE project_id = ? AND NOT written", project_id)


def last_by_agent(db: Database, project_id: str) -> Revision | None:
    row = db.row(
        f"SELECT {_COLUMNS} FROM revisions WHERE project_id = ? AND cause = 'consolidate' {_LATEST}",
        project_id,
    )
    return Revision(*row) if row else None


def tally(db: Database, project_id: str, number: int) -> tuple[int, int]:
    """How many facts a revision brought into memory that are still there, and how many it took out."""
    query = (
        "SELECT coalesce(sum(was.state = 'pending' AND facts.state = 'live'), 0),"
        "  coalesce(sum(was.state = 'live'), 0)"
        " FROM revision_facts AS was JOIN facts ON facts.project_id = was.project_id AND id = fact_id"
        " WHERE was.project_id = ? AND number = ?"
    )
    added, retired = db.execute(query, project_id, number).fetchall()[0]
    return added, retired


def replace_files(db: Database, project_id: str, number: int, content: Files) -> None:
    db.execute("DELETE FROM revision_files WHERE project_id = ? AND number = ?", project_id, number)
    for path, text in content.items():
        digest = hashlib.sha256(text.encode()).hexdigest()
        db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, text)
        db.execute("INSERT INTO revision_files VALUES (?, ?, ?, ?)", project_id, number, path, digest)


def every(db: Database, project_id: str) -> list[Revision]:
    return [
        Revision(*row)
        for row in db.execute(
            f"SELECT {_COLUMNS} FROM revisions WHERE project_id = ? ORDER BY number", project_id
        )
    ]


def states_at(db: Database, project_id: str, number: int) -> dict[str, Retirement | None]:
    """For each fact that has changed since a revision: how it was retired at the time, if it was."""
    query = (
        "SELECT fact_id, retired_as, superseded_by, retired_note FROM revision_facts"
        " WHERE project_id = ? AND number > ? ORDER BY number DESC"
    )
    return {id_: how and Retirement(how, *rest) for id_, how, *rest in db.execute(query, project_id, number)}
