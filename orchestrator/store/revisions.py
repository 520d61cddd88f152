"""Every version of the memory files. The latest are stored whole, and the rest packed."""

import hashlib
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from orchestrator.store import packed_revisions
from orchestrator.store.database import Database
from orchestrator.store.facts import Retirement, State

Files = dict[str, str]  # Text by path, relative to the memory root.
Cause = Literal[
    "consolidate",
    "remember",
    "edit",
    "review",
    "rollback",
    "forget",
    "sync",
    "rewind",
    "correction",
    "join",
    "recovery",
    "merge",
]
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


@dataclass(frozen=True)
class Change:
    """A revision's change to a fact."""

    fact_id: str
    number: int
    cause: Cause
    was: State  # Just before that revision.
    now: State


def head(db: Database, project_id: str) -> Revision:
    """The latest revision; number 0, with no files, before the first."""
    row = db.row(f"SELECT {_COLUMNS} FROM revisions WHERE project_id = ? {_LATEST}", project_id)
    return Revision(*row) if row else Revision()


def files(db: Database, project_id: str, number: int) -> Files:
    query = (
        "SELECT path, text FROM revision_files JOIN contents USING (hash) WHERE project_id = ? AND number = ?"
    )
    if number == 0:
        return {}
    with db.snapshot():
        whole = dict(db.execute(query, project_id, number).fetchall())
        return whole or packed_revisions.files(db, project_id, number)


def stored_whole(db: Database, project_id: str) -> list[int]:
    """The numbers of the revisions that are not packed."""
    query = "SELECT DISTINCT number FROM revision_files WHERE project_id = ?"
    return [number for [number] in db.execute(query, project_id)]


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
    """Record that the latest revision is on disk, and pack those before it."""
    db.execute("UPDATE revisions SET written = 1 WHERE project_id = ? AND NOT written", project_id)
    packed_revisions.pack(db, project_id)


def last_by_agent(db: Database, project_id: str) -> Revision | None:
    row = db.row(
        f"SELECT {_COLUMNS} FROM revisions WHERE project_id = ? AND cause = 'consolidate' {_LATEST}",
        project_id,
    )
    return Revision(*row) if row else None


def last_changes(db: Database, project_id: str, since: int) -> list[Change]:
    """The last change to each fact that the revisions after `since` changed, latest first."""
    query = (
        "SELECT fact_id, max(number), cause, was.state, facts.state"
        " FROM revision_facts AS was JOIN revisions USING (project_id, number)"
        " JOIN facts ON facts.project_id = was.project_id AND id = fact_id"
        " WHERE was.project_id = ? AND number > ? GROUP BY fact_id ORDER BY 2 DESC, seq"
    )
    return [Change(*row) for row in db.execute(query, project_id, since)]


def changed_facts(db: Database, project_id: str, number: int) -> list[str]:
    """The pending facts to which a revision gave another state."""
    query = "SELECT fact_id FROM revision_facts WHERE project_id = ? AND number = ? AND state = 'pending'"
    return [id_ for [id_] in db.execute(query, project_id, number)]


def replace_files(db: Database, project_id: str, number: int, content: Files) -> None:
    """Set the files of a revision that is not packed."""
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
