"""Taking words out of the database for good."""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict

from orchestrator.errors import AfterwordError
from orchestrator.store import checks, packed_revisions
from orchestrator.store.database import Database
from orchestrator.store.facts import Quote
from orchestrator.store.receipts import Receipt


def blank_fact(db: Database, project_id: str, id_: str) -> None:
    """Erase a fact's words. Its id stays, as a marker against learning it again."""
    checks.erase(db, project_id, id_)
    seq = db.value(
        "UPDATE facts SET text = '', symptom = NULL, paths = NULL, applies_when = NULL, retired_note = NULL,"
        " superseded_by = NULL, state = 'retired', retired_as = 'forgotten', retired_at = ?,"
        " scope = 'project', thread_id = '', pinned = 0 WHERE project_id = ? AND id = ? RETURNING seq",
        *(time.time(), project_id, id_),
    )
    db.execute("DELETE FROM fact_index WHERE rowid = ?", seq)
    for table in ("receipts", "objections", "revision_facts"):
        db.execute(f"DELETE FROM {table} WHERE project_id = ? AND fact_id = ?", project_id, id_)


def replace_quotes(db: Database, project_id: str, receipt: Receipt, quotes: list[Quote]) -> None:
    update = "UPDATE receipts SET quotes = ? WHERE project_id = ? AND fact_id = ? AND turn_key = ?"
    stored = json.dumps([asdict(quote) for quote in quotes], ensure_ascii=False)
    db.execute(update, stored, project_id, receipt.fact_id, receipt.turn_key)


def hide_turns(db: Database, project_id: str, turn_keys: Iterable[int]) -> None:
    db.execute_many(
        "INSERT OR REPLACE INTO read_turns VALUES (?, ?, 'forgotten')",
        ((project_id, key) for key in turn_keys),
    )


def delete_summaries(
    db: Database, project_id: str, is_affected: Callable[[str, float, float, str], bool]
) -> None:
    """`is_affected` gets the thread, the span of time and the text. The slug is made of the same words."""
    query = (
        "SELECT summaries.id, session_id, thread_id, from_at, until_at, text FROM summaries"
        " JOIN sessions ON sessions.id = session_id WHERE project_id = ?"
    )
    for id_, session_id, *about in db.execute(query, project_id).fetchall():
        if is_affected(*about):
            db.execute("DELETE FROM summaries WHERE id = ?", id_)
            db.execute("UPDATE sessions SET slug = '' WHERE id = ?", session_id)


def delete_session(db: Database, project_id: str, thread_id: str) -> None:
    delete_summaries(db, project_id, lambda thread, *_: thread == thread_id)
    for table in ("receipts", "objections", "sessions", "jobs", "deliveries"):
        db.execute(f"DELETE FROM {table} WHERE project_id = ? AND thread_id = ?", project_id, thread_id)
    db.execute(
        "UPDATE facts SET thread_id = '' WHERE project_id = ? AND thread_id = ?", project_id, thread_id
    )
    db.execute("INSERT OR IGNORE INTO forgotten_sessions VALUES (?)", thread_id)


def is_session_forgotten(db: Database, thread_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM forgotten_sessions WHERE thread_id = ?", thread_id))


def forgotten_facts(db: Database, project_id: str | None) -> set[str]:
    """The ids of one project's, or with None of all."""
    query = "SELECT id FROM facts WHERE retired_as = 'forgotten' AND project_id = coalesce(?, project_id)"
    return {row[0] for row in db.execute(query, project_id)}


def forgotten_sessions(db: Database) -> set[str]:
    return {row[0] for row in db.execute("SELECT thread_id FROM forgotten_sessions")}


def blank_remarks(db: Database, project_id: str, holds: Callable[[str], bool]) -> None:
    """Free text beside the facts: an agent's reasons, objections and a CLI's messages."""
    db.execute("DELETE FROM unconverted")  # A converter's message may quote any project's session.
    remarks = {
        "facts": "retired_note",
        "revision_facts": "retired_note",
        "objections": "quote",
        "jobs": "message",
    }
    for table, column in remarks.items():
        query = f"SELECT DISTINCT {column} FROM {table} WHERE project_id = ? AND {column} IS NOT NULL"
        for [text] in db.execute(query, project_id).fetchall():
            if holds(text):
                db.execute(
                    f"UPDATE {table} SET {column} = '' WHERE project_id = ? AND {column} = ?",
                    project_id,
                    text,
                )


def blank_mends(db: Database, project_id: str, gives_away: Callable[[str], bool]) -> None:
    """The gate's mends in the log name files and skills, whose names an agent took from the facts."""
    query = "SELECT id, details FROM events WHERE project_id = ?"
    for id_, details in db.execute(query, project_id).fetchall():
        kept = json.loads(details)
        if gives_away(json.dumps([*kept.pop("mends", {}).values()], ensure_ascii=False)):
            db.execute("UPDATE events SET details = ? WHERE id = ?", json.dumps(kept), id_)


def scrub(db: Database) -> None:
    """Rewrite the index, the free pages and the write-ahead log, where deleted words linger."""
    with db.transaction():
        packed_revisions.delete_unused_contents(db)
        db.rebuild_search_index()
    if not db.compact():
        raise AfterwordError(
            f"Another program is reading {db.path}, so its log still holds the words. "
            "Close it, and forget again."
        )
