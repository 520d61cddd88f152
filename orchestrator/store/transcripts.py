"""What is known of each transcript file, and which of its turns were read."""

import os
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any, Literal

from orchestrator.store.database import Database

Reader = Literal["model", "builtin"]


def covers(read_by: str | None, reader: Reader) -> bool:
    """A model's reading makes builtin's needless, but not the other way round."""
    return read_by in ("model", reader)


@dataclass(frozen=True)
class TranscriptFile:
    path: str
    stamp: str
    host: str
    thread_id: str
    kind: str
    lineage: str = ""
    cwd: str | None = None
    cwd_hash: str | None = None
    project_root: str | None = None
    read_by: str | None = None
    read_for: str | None = None
    offered: bool = False  # Whether a job has been told of the file as it is now.


def _file(row: sqlite3.Row) -> TranscriptFile:
    path, *middle, root, read_by, read_for, offered = row
    values: tuple[Any, ...] = (
        os.fsdecode(path),
        *middle,
        root and os.fsdecode(root),
        read_by,
        read_for,
        offered,
    )
    return TranscriptFile(*values)


def known(db: Database) -> dict[str, TranscriptFile]:
    return {file.path: file for file in map(_file, db.execute("SELECT * FROM transcripts"))}


def save(db: Database, file: TranscriptFile) -> None:
    path, *middle, root, read_by, read_for, offered = astuple(file)
    db.execute(
        "INSERT OR REPLACE INTO transcripts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(os.fsencode(path), *middle, root and os.fsencode(root), read_by, read_for, offered),
    )


def mark_offered(db: Database, file: TranscriptFile) -> None:
    db.execute(
        "UPDATE transcripts SET offered = 1 WHERE path = ? AND stamp = ?", os.fsencode(file.path), file.stamp
    )


def of_lineage(db: Database, lineage: str) -> list[TranscriptFile]:
    return list(map(_file, db.execute("SELECT * FROM transcripts WHERE lineage = ?", lineage)))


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
