"""Handing all of a project's rows to another, or deleting them. Call these in a transaction.

A test fails until each table with a `project_id` is listed here.
"""

from orchestrator.store import capture, jobs, milestones, sync
from orchestrator.store.database import Database

# A merge hands these over. Where both projects have a row with the same key, the target's stays.
HANDED_OVER = (
    *("facts", "doubts", "receipts", "objections", "conflicts", "summary_lines", "skill_reviews", "checks"),
    *("sessions", "read_turns", "read_before_recovery", "transcript_segments", "jobs", "daily_log"),
    *("remotes", "standings", "trusted_authors", "exports", "places", "pauses", "environments"),
    *("ledger", "events", "notices", "deliveries"),
)
# A merge drops these. Two histories of files do not make one.
DROPPED = (
    *("revisions", "revision_files", "revision_facts", "packed_lines", "packed_texts", "packed_files"),
    *("fact_edits", "milestones"),
)
# What a removal leaves. It holds no words, and keeps old sessions out and the budget true.
_SPARED = {
    "facts": "retired_as IS 'forgotten'",
    "read_turns": "reader = 'forgotten'",
    "places": "1",
    "pauses": "1",
    "ledger": "1",
}


def hand_over(db: Database, source: str, target: str) -> None:
    """Of a fact that both have, the target's row stays as it is."""
    for job in jobs.unfinished(db, source):
        if job.token:
            jobs.release(db, job.key, job.token)
        if job.stage == "extract" and jobs.get(db, key := job.key._replace(project_id=target)):
            jobs.mark_dirty(db, key)
    for project_id in (source, target):
        capture.confine_the_past(db, project_id)
    _join_sessions(db, source, target)
    _join_cursors(db, source, target)
    _join_remotes(db, source, target)
    db.execute("UPDATE conflicts SET settled_in = NULL WHERE project_id = ?", source)
    db.execute(  # A check that holds is not lost to one that has ended.
        "DELETE FROM checks WHERE project_id = ?2 AND has_ended"
        " AND fact_id IN (SELECT fact_id FROM checks WHERE project_id = ?1 AND NOT has_ended)",
        *(source, target),
    )
    db.execute("DELETE FROM notices WHERE project_id IN (?, ?) AND subject = 'lookalike'", source, target)
    db.execute("UPDATE transcripts SET read_for = ? WHERE read_for = ?", target, source)
    for table in HANDED_OVER:
        db.execute(f"UPDATE OR IGNORE {table} SET project_id = ? WHERE project_id = ?", target, source)
    db.execute("UPDATE projects SET version = version + 1 WHERE id = ?", target)
    _delete(db, source, {})
    milestones.call_off_work(db, target)


def delete(db: Database, project_id: str) -> None:
    _delete(db, project_id, _SPARED)


def _delete(db: Database, project_id: str, spared: dict[str, str]) -> None:
    db.execute(
        "DELETE FROM fact_index WHERE rowid IN (SELECT seq FROM facts WHERE project_id = ?)", project_id
    )
    db.execute(
        "DELETE FROM summaries WHERE session_id IN (SELECT id FROM sessions WHERE project_id = ?)", project_id
    )
    for table in (*HANDED_OVER, *DROPPED):
        db.execute(f"DELETE FROM {table} WHERE project_id = ? AND NOT ({spared.get(table, 0)})", project_id)
    db.execute("DELETE FROM contents WHERE hash NOT IN (SELECT hash FROM revision_files)")
    db.execute("DELETE FROM projects WHERE id = ?", project_id)
    milestones.call_off_work(db, project_id)


def _join_sessions(db: Database, source: str, target: str) -> None:
    """A session that went on in both has summaries in both."""
    query = (
        "SELECT theirs.id, ours.id, theirs.active_at FROM sessions AS theirs JOIN sessions AS ours"
        " USING (thread_id) WHERE theirs.project_id = ? AND ours.project_id = ?"
    )
    for theirs, ours, active_at in db.execute(query, source, target).fetchall():
        db.execute("UPDATE summaries SET session_id = ? WHERE session_id = ?", ours, theirs)
        db.execute("UPDATE sessions SET active_at = max(active_at, ?) WHERE id = ?", active_at, ours)


def _join_cursors(db: Database, source: str, target: str) -> None:
    """A forgetting beats a reading, and a model's reading beats builtin's."""
    db.execute(
        "INSERT INTO read_turns SELECT ?2, turn_key, reader FROM read_turns WHERE project_id = ?1"
        " ON CONFLICT DO UPDATE SET reader = excluded.reader"
        " WHERE reader = 'builtin' OR excluded.reader = 'forgotten'",
        *(source, target),
    )
    db.execute(
        "INSERT INTO read_before_recovery SELECT ?2, thread_id, until_at FROM read_before_recovery"
        " WHERE project_id = ?1 ON CONFLICT DO UPDATE SET until_at = max(until_at, excluded.until_at)",
        *(source, target),
    )


def _join_remotes(db: Database, source: str, target: str) -> None:
    """What was exchanged with one remote, and who was trusted there, says nothing about another."""
    theirs, ours = sync.remote(db, source), sync.remote(db, target)
    if theirs and ours and (theirs.url, theirs.branch) != (ours.url, ours.branch):
        for table in ("standings", "trusted_authors"):
            db.execute(f"DELETE FROM {table} WHERE project_id = ?", source)
    if theirs:  # The next sync then looks at everything again.
        db.execute("UPDATE remotes SET tip = NULL, version = -1 WHERE project_id IN (?, ?)", source, target)
