"""The rows behind the daily logs."""

import time
from datetime import date

from orchestrator.store.database import Database
from orchestrator.store.facts import AWAITS_CONSOLIDATION


def append(db: Database, project_id: str, *, takes_new: bool) -> set[str]:
    """Add a row for each new pending fact, and a mark for each that has been dealt with.

    Returns their days.
    """
    marks = db.execute(
        "INSERT INTO daily_log"
        " SELECT log.project_id, day, ?, fact_id, iif(state = 'live', 'consolidated', 'dropped'), 0"
        " FROM daily_log AS log JOIN facts ON facts.project_id = log.project_id AND id = fact_id"
        " WHERE log.project_id = ? AND is_open AND state != 'pending' RETURNING day, fact_id",
        *(time.time(), project_id),
    ).fetchall()
    db.execute_many(
        "UPDATE daily_log SET is_open = 0 WHERE project_id = ? AND fact_id = ? AND is_open",
        ((project_id, id_) for _, id_ in marks),
    )
    added = db.execute(
        "INSERT INTO daily_log SELECT project_id, ?1, ?2, id, NULL, 1 FROM facts"
        f" WHERE ?4 AND project_id = ?3 AND {AWAITS_CONSOLIDATION}"
        " AND id NOT IN (SELECT fact_id FROM daily_log WHERE project_id = ?3 AND is_open)"
        " ORDER BY seq RETURNING day",
        *(date.today().isoformat(), time.time(), project_id, takes_new),
    ).fetchall()
    return {row["day"] for row in (*marks, *added)}


def days(db: Database, project_id: str) -> set[str]:
    return {
        row[0] for row in db.execute("SELECT DISTINCT day FROM daily_log WHERE project_id = ?", project_id)
    }


def lines(db: Database, project_id: str, day: str) -> list[tuple[float, str, str | None, str, str, str]]:
    query = (
        "SELECT at, fact_id, mark, kind, source, text FROM daily_log AS log"
        " JOIN facts ON facts.project_id = log.project_id AND id = fact_id"
        " WHERE log.project_id = ? AND day = ? AND text != '' ORDER BY log.rowid"
    )
    return [tuple(row) for row in db.execute(query, project_id, day)]
