"""What hooks have done for sessions lately. Only what a hook reported is counted."""

import time
from collections.abc import Iterable
from typing import Literal, TypedDict

from orchestrator.store.database import Database

DAYS = 30
How = Literal[
    "given",  # At a start, with a prompt, or to a subagent.
    "reminded",  # At a tool call.
    "stopped",
    "sent_back",
    "held",  # As part of an entry that was counted under another fact's id.
]
_SAID_AGAIN = """
    SELECT DISTINCT id FROM deliveries
    JOIN facts ON facts.project_id IN (?1, 'global') AND id = deliveries.fact_id AND protected
    JOIN receipts ON receipts.project_id = facts.project_id AND receipts.fact_id = id
    WHERE deliveries.project_id = ?1 AND at > ?2 AND receipts.thread_id = deliveries.thread_id
    AND receipts.source = 'user' AND receipts.said_at > at ORDER BY id
"""


class Effects(TypedDict):
    """What memory did in the last `days`."""

    days: int
    sessions: int  # That were given something.
    entries_given: int
    reminders: int
    calls_stopped: int
    turns_sent_back: int
    said_again: int  # Rules that the user stated in a session which had been given them.


def _since() -> float:
    return time.time() - DAYS * 86_400


def add(
    db: Database, project_id: str, thread_id: str, how: How, entries: Iterable[list[str]], at: float
) -> None:
    """Record entries, each by the ids of its facts. Adding the same again changes nothing."""
    rows = [
        (project_id, thread_id, id_, "held" if place else how, at)
        for ids in entries
        for place, id_ in enumerate(ids)
    ]
    with db.transaction():
        db.execute_many("INSERT OR IGNORE INTO deliveries VALUES (?, ?, ?, ?, ?)", rows)
        db.execute("DELETE FROM deliveries WHERE at < ?", _since())


def note_same(db: Database, project_id: str, older_id: str, later_id: str) -> None:
    """Two rules turned out to be one, so a session that had the older had the later too."""
    db.execute(
        "INSERT OR IGNORE INTO deliveries SELECT project_id, thread_id, ?, 'held', at FROM deliveries"
        " WHERE project_id = ? AND fact_id = ?",
        *(later_id, project_id, older_id),
    )


def said_again_despite(db: Database, project_id: str) -> list[str]:
    """The ids of the rules that the user stated in a session after it had been given them."""
    return [id_ for [id_] in db.execute(_SAID_AGAIN, project_id, _since())]


def effects(db: Database, project_id: str) -> Effects:
    lately = "FROM deliveries WHERE project_id = ? AND at > ?"
    counts = dict(db.execute(f"SELECT how, count(*) {lately} GROUP BY how", project_id, _since()).fetchall())
    return Effects(
        days=DAYS,
        sessions=db.value(f"SELECT count(DISTINCT thread_id) {lately}", project_id, _since()),
        entries_given=counts.get("given", 0),
        reminders=counts.get("reminded", 0),
        calls_stopped=counts.get("stopped", 0),
        turns_sent_back=counts.get("sent_back", 0),
        said_again=len(said_again_despite(db, project_id)),
    )
