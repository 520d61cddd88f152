"""When capture was paused, and which provider settings each project's sessions run with."""

import json
import math
import time

from orchestrator.store import merges, places, safeguards
from orchestrator.store.database import Database
from orchestrator.text.plain import digest

_COVERS = "(project_id IS NULL OR project_id = ?)"


def session_scope(thread_id: str) -> str:
    """The name under which one session of `orchestrator.api` is paused, in place of a project's id."""
    return f"session {thread_id}"


def pause(db: Database, project_id: str | None) -> None:
    """Pause capture in one project, or with None in all."""
    insert = (
        "INSERT INTO pauses SELECT ?1, ?2, NULL"
        " WHERE NOT EXISTS (SELECT 1 FROM pauses WHERE project_id IS ?1 AND until IS NULL)"
    )
    with db.transaction():
        db.execute(insert, project_id, time.time())
        safeguards.save(db)


def leave_out_the_past(db: Database, project_id: str) -> None:
    """Have all that was said in a project until now count as said in a pause."""
    db.execute("INSERT INTO pauses VALUES (?, 0, ?)", project_id, time.time())
    safeguards.save(db)


def _scope_at(project_id: str, root: str) -> str:
    return f"{project_id} at {digest(root)}"


def confine_the_past(db: Database, project_id: str) -> None:
    """Have what was left out hold only at the project's own roots, before it is merged with another."""
    past = "FROM pauses WHERE project_id = ? AND since = 0"
    for root in {each.path for each in places.of_project(db, project_id)}:
        db.execute(f"INSERT INTO pauses SELECT ?, 0, until {past}", _scope_at(project_id, root), project_id)
    db.execute(f"DELETE {past}", project_id)


def left_out_until(db: Database, project_id: str, root: str) -> float:
    """Up to when the past is left out at one of a project's roots; 0 if it is not."""
    scopes = [project_id, *(_scope_at(part, root) for part in merges.parts_of(db, project_id))]
    query = "SELECT max(until) FROM pauses WHERE since = 0 AND project_id IN (SELECT value FROM json_each(?))"
    return float(db.value(query, json.dumps(scopes)) or 0)


def copy_pauses(db: Database, source_id: str, target_id: str) -> None:
    db.execute(
        "INSERT INTO pauses SELECT ?, since, until FROM pauses WHERE project_id = ?", target_id, source_id
    )
    safeguards.save(db)


def resume(db: Database, project_id: str | None) -> None:
    update = "UPDATE pauses SET until = ?2 WHERE until IS NULL AND (?1 IS NULL OR project_id = ?1)"
    with db.transaction():
        if db.execute(update, project_id, time.time()).rowcount:
            safeguards.save(db)


def pauses(db: Database, project_id: str) -> list[tuple[float, float]]:
    rows = db.execute(f"SELECT since, until FROM pauses WHERE {_COVERS}", project_id)
    return [(since, until or math.inf) for since, until in rows]


def is_paused(db: Database, project_id: str) -> bool:
    return any(until == math.inf for _, until in pauses(db, project_id))


def note_environment(db: Database, project_id: str, environment: str) -> None:
    db.execute("INSERT OR IGNORE INTO environments VALUES (?, ?)", project_id, environment)


def may_serve(db: Database, project_id: str, environment: str) -> bool:
    """Whether a worker with these provider settings may send the project's sessions.

    A project in which no hook has fired goes by the settings of the shell that ran `install`.
    """
    query = "SELECT environment FROM environments WHERE project_id = ?"
    seen = db.execute(query, project_id).fetchall() or db.execute(query, "").fetchall()
    return any(row[0] == environment for row in seen)
