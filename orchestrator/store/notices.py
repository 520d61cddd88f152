"""Lines that the next attended session shows the user once. `recall.refresh` hands them to the hooks."""

import time
from collections.abc import Callable, Iterable

from orchestrator.hook.snapshot_shape import Queued
from orchestrator.store.database import Database
from orchestrator.store.facts import Fact
from orchestrator.text.plain import one_line, shorten

MAX_ROWS = 2000
LINES_AT_ONCE = 10  # For each project. Any more wait for the session after.
_LINE_CHARACTERS = 1000
_QUOTED_CHARACTERS = 120


def named(fact: Fact) -> str:
    """A fact's words and its id. Quote a fact only so, since `forget` finds the line by the id."""
    words = shorten(one_line(fact.text), _QUOTED_CHARACTERS)
    return f'"{words}" [f:{fact.id}]' if words else f"[f:{fact.id}]"


def add(db: Database, project_id: str, subject: str, line: str, *, once: bool = False) -> None:
    """Queue a line for a project, or with global memory's id for whichever project starts next.

    It takes the place of a line on the same subject that has not been shown. With `once`, nothing is
    queued if the subject has had a line before. A subject is kept, so it holds ids and never words.
    """
    with db.transaction():
        added_at = max(time.time_ns(), (db.value("SELECT max(added_at) FROM notices") or 0) + 1)
        db.execute(
            f"INSERT OR {'IGNORE' if once else 'REPLACE'} INTO notices VALUES (?, ?, ?, ?)",
            *(project_id, subject, shorten(one_line(line), _LINE_CHARACTERS), added_at),
        )
        db.execute(
            "DELETE FROM notices WHERE added_at IN"
            " (SELECT added_at FROM notices ORDER BY line != '' DESC, added_at DESC LIMIT -1 OFFSET ?)",
            MAX_ROWS,
        )


def withdraw(db: Database, project_id: str, subject: str) -> None:
    """Take back a line that no longer holds."""
    db.execute("UPDATE notices SET line = '' WHERE project_id = ? AND subject = ?", project_id, subject)


def subjects(db: Database, project_id: str, start: str) -> dict[str, bool]:
    """The subjects that start so and have had a line, and whether it still waits."""
    query = "SELECT subject, line != '' FROM notices WHERE project_id = ? AND instr(subject, ?) = 1"
    return {subject: bool(waits) for subject, waits in db.execute(query, project_id, start)}


def next_lines(db: Database) -> list[Queued]:
    """The oldest lines of each project that still wait."""
    query = (
        "SELECT added_at, project_id, line FROM (SELECT *, row_number() OVER"
        " (PARTITION BY project_id ORDER BY added_at) AS place FROM notices WHERE line != '')"
        " WHERE place <= ? ORDER BY added_at"
    )
    return [
        Queued(at=at, project=project_id, line=line)
        for at, project_id, line in db.execute(query, LINES_AT_ONCE)
    ]


def close(db: Database, added_at: Iterable[int]) -> None:
    """Drop the words of these lines."""
    db.execute_many("UPDATE notices SET line = '' WHERE added_at = ?", ((each,) for each in added_at))


def erase(db: Database, is_affected: Callable[[str], bool]) -> None:
    """Drop each line that gives something away, whichever project it waits for."""
    rows = db.execute("SELECT added_at, subject, line FROM notices WHERE line != ''").fetchall()
    close(db, [at for at, subject, line in rows if is_affected(f"{subject} {line}")])
