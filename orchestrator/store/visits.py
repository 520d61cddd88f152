"""The projects besides its first in which a session went on."""

import os
from collections import defaultdict
from dataclasses import dataclass

from orchestrator.store.database import Database
from orchestrator.store.transcripts import Reader


@dataclass(frozen=True)
class Visit:
    stamp: str | None = None  # The session's, when it was last read for this project.
    read_by: Reader | None = None


def known(db: Database) -> dict[str, dict[str, Visit]]:
    """Every visit, by the session's address and then by the project's root."""
    found: dict[str, dict[str, Visit]] = defaultdict(dict)
    for path, root, stamp, read_by in db.execute("SELECT * FROM transcript_visits"):
        found[os.fsdecode(path)][os.fsdecode(root)] = Visit(stamp, read_by)
    return dict(found)


def add(db: Database, path: str, project_root: str) -> bool:
    """Record a visit. Returns whether it is new."""
    insert = "INSERT OR IGNORE INTO transcript_visits (path, project_root) VALUES (?, ?)"
    return db.execute(insert, os.fsencode(path), os.fsencode(project_root)).rowcount > 0


def mark_read(db: Database, path: str, project_root: str, stamp: str, read_by: str) -> None:
    insert = "INSERT OR REPLACE INTO transcript_visits VALUES (?, ?, ?, ?)"
    db.execute(insert, os.fsencode(path), os.fsencode(project_root), stamp, read_by)
