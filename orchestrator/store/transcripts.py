"""What is known of each session's transcript, and which of its turns were read."""

import os
import sqlite3
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from orchestrator.store.database import Database

Reader = Literal["model", "builtin"]

_SELECT = (
    "SELECT transcripts.*, host, home, environment, provider_variable "
    "FROM transcripts LEFT JOIN transcript_origins USING (path)"
)


def covers(read_by: str | None, reader: Reader) -> bool:
    """Whether one reading makes another needless. A model's covers builtin's, but not the other way round."""
    return read_by in ("model", reader)


class Origin(NamedTuple):
    """The host that recorded a session, and the account."""

    host: str
    home: str | None = None  # Each account of a host has its own.
    environment: str | None = None  # The hook's provider settings, if no home tells the account.
    provider_variable: str | None = None  # Without it, a launch would go to another provider.


class TranscriptFile(NamedTuple):
    path: str  # The session's address, as `hosts/sessions.py` describes it.
    stamp: str
    host: str
    thread_id: str
    kind: str
    lineage: str = ""
    cwd: str | None = None
    cwd_hash: str | None = None
    project_root: str | None = None
    read_by: Reader | None = None
    read_for: str | None = None
    offered: bool = False  # Whether a job has been told of the session as it is now.
    origin: Origin | None = None  # Without one, the host is that of the format.


@cache  # Thousands of sessions share one.
def _origin(host: str, home: bytes | None, environment: str | None, variable: str | None) -> Origin:
    return Origin(host, os.fsdecode(home) if home else None, environment, variable)


def _file(row: sqlite3.Row) -> TranscriptFile:
    path, stamp, tool, thread_id, kind, lineage, cwd, cwd_hash, root, read_by, read_for, offered = row[:12]
    host, home, environment, variable = row[12:]
    return TranscriptFile(
        os.fsdecode(path),
        stamp,
        host or tool,  # Version 0.1 writes the format's name as the tool.
        thread_id,
        kind,
        lineage,
        cwd,
        cwd_hash,
        root and os.fsdecode(root),
        read_by,
        read_for,
        offered,
        host and _origin(host, home, environment, variable),
    )


def known(db: Database) -> dict[str, TranscriptFile]:
    """Every session that was looked at, by its address."""
    return {file.path: file for file in map(_file, db.execute(_SELECT))}


def get(db: Database, path: str | bytes) -> TranscriptFile | None:
    row = db.row(f"{_SELECT} WHERE path = ?", os.fsencode(path))
    return _file(row) if row else None


def save(db: Database, file: TranscriptFile) -> None:
    """Store all but the origin, which a hook may have corrected since this record was read."""
    root = file.project_root and os.fsencode(file.project_root)
    db.execute(
        "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(os.fsencode(file.path), file.stamp, file.host, file.thread_id, file.kind, file.lineage),
        *(file.cwd, file.cwd_hash, root, file.read_by, file.read_for, file.offered),
    )


def save_origin(db: Database, path: str, origin: Origin) -> None:
    db.execute(
        "INSERT OR REPLACE INTO transcript_origins VALUES (?, ?, ?, ?, ?)",
        *(os.fsencode(path), origin.host, origin.home and os.fsencode(origin.home), origin.environment),
        origin.provider_variable,
    )


def save_first_origin(db: Database, path: str, origin: Origin) -> None:
    with db.transaction():
        if not db.row("SELECT 1 FROM transcript_origins WHERE path = ?", os.fsencode(path)):
            save_origin(db, path, origin)


def mark_offered(db: Database, file: TranscriptFile) -> None:
    db.execute(
        "UPDATE transcripts SET offered = 1 WHERE path = ? AND stamp = ?", os.fsencode(file.path), file.stamp
    )


def of_lineage(db: Database, lineage: str) -> list[TranscriptFile]:
    return list(map(_file, db.execute(f"{_SELECT} WHERE lineage = ?", lineage)))


def of_project(db: Database, project_id: str) -> list[TranscriptFile]:
    """The transcripts of the sessions that were read for a project."""
    query = f"{_SELECT} WHERE thread_id IN (SELECT thread_id FROM sessions WHERE project_id = ?)"
    return list(map(_file, db.execute(query, project_id)))


def of_pending_facts(db: Database, project_id: str) -> list[TranscriptFile]:
    """The transcripts in which a project's pending facts were said."""
    threads = "SELECT thread_id FROM facts WHERE project_id = ? AND state = 'pending' AND kind != 'ask'"
    return list(map(_file, db.execute(f"{_SELECT} WHERE thread_id IN ({threads})", project_id)))


def count_unread_headless(db: Database, project_root: str) -> int:
    query = (
        "SELECT count(*) FROM transcripts WHERE kind = 'headless' AND project_root = ? AND read_by IS NULL"
    )
    return int(db.value(query, os.fsencode(project_root)))


def was_read(db: Database, project_id: str, turn_key: int, reader: Reader) -> bool:
    query = "SELECT reader FROM read_turns WHERE project_id = ? AND turn_key = ?"
    return covers(db.value(query, project_id, turn_key), reader)


def forgotten_turns(db: Database, project_id: str) -> set[int]:
    query = "SELECT turn_key FROM read_turns WHERE project_id = ? AND reader = 'forgotten'"
    return {row[0] for row in db.execute(query, project_id)}


def mark_read(db: Database, project_id: str, turn_keys: Iterable[int], reader: Reader) -> None:
    db.execute_many(
        "INSERT INTO read_turns VALUES (?, ?, ?)"
        " ON CONFLICT DO UPDATE SET reader = excluded.reader WHERE reader = 'builtin'",
        ((project_id, key, reader) for key in turn_keys),
    )


def mark_unread(db: Database, project_id: str, turn_keys: Iterable[int]) -> None:
    db.execute_many(
        "DELETE FROM read_turns WHERE project_id = ? AND turn_key = ?",
        ((project_id, key) for key in turn_keys),
    )


def read_before_recovery(db: Database, project_id: str, thread_id: str) -> float:
    query = "SELECT until_at FROM read_before_recovery WHERE project_id = ? AND thread_id = ?"
    return float(db.value(query, project_id, thread_id) or 0)


def mark_read_before_recovery(db: Database, project_id: str, thread_id: str, until_at: float) -> None:
    db.execute(
        "INSERT OR REPLACE INTO read_before_recovery VALUES (?, ?, ?)", project_id, thread_id, until_at
    )
