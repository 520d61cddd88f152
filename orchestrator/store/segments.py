"""The parts of long transcripts that need not be read again. Losing them costs only time."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from orchestrator.store.database import Database
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.store.transcripts import Reader

_KEPT_SECONDS = 30 * DAY_SECONDS


class SegmentRow(NamedTuple):
    read_by: Reader
    end_offset: int
    state: str
    fingerprint: int
    last_turn_at: float
    identities: str
    words: bytes


def of_transcript(db: Database, path: str, project_id: str) -> list[SegmentRow]:
    columns = ", ".join(SegmentRow._fields)
    query = f"SELECT {columns} FROM transcript_segments WHERE path = ? AND project_id = ? ORDER BY number"
    return [SegmentRow(*row) for row in db.execute(query, os.fsencode(path), project_id)]


def replace_from(db: Database, path: str, project_id: str, first: int, rows: Sequence[SegmentRow]) -> None:
    """Replace a transcript's segments from one number on, and drop those of long idle transcripts."""
    key, now = (os.fsencode(path), project_id), time.time()
    this_transcript = "path = ? AND project_id = ?"
    with db.transaction():
        db.execute(f"DELETE FROM transcript_segments WHERE {this_transcript} AND number >= ?", *key, first)
        # The earlier ones may have been dropped since they were loaded, and there must be no gap.
        if db.value(f"SELECT count(*) FROM transcript_segments WHERE {this_transcript}", *key) == first:
            db.execute_many(
                "INSERT INTO transcript_segments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((*key, number, now, *row) for number, row in enumerate(rows, first)),
            )
        db.execute(
            f"UPDATE transcript_segments SET saved_at = ? WHERE {this_transcript} AND number = 0", now, *key
        )
        db.execute(
            "DELETE FROM transcript_segments WHERE (path, project_id) IN"
            " (SELECT path, project_id FROM transcript_segments WHERE number = 0 AND saved_at < ?)",
            now - _KEPT_SECONDS,
        )
