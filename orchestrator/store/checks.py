"""The checks that the user gave to rules. A rule has at most one, which ends with it."""

import json
import shlex

from orchestrator.hook.check_shape import Check, Flags
from orchestrator.project import GLOBAL
from orchestrator.store.database import Database


def save(db: Database, project_id: str, fact_id: str, flags: Flags) -> None:
    db.execute("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, 0)", project_id, fact_id, json.dumps(flags))


def remove(db: Database, project_id: str, fact_id: str) -> None:
    db.execute("DELETE FROM checks WHERE project_id = ? AND fact_id = ?", project_id, fact_id)


def of_project(db: Database, project_id: str) -> dict[str, Flags]:
    """Those in force, by their rule's id. Global memory's are not among them."""
    query = "SELECT fact_id, flags FROM checks WHERE project_id = ? AND NOT has_ended"
    return {id_: json.loads(flags) for id_, flags in db.execute(query, project_id)}


def of_fact(db: Database, project_id: str, fact_id: str) -> Flags | None:
    return of_project(db, project_id).get(fact_id)


def for_hooks(db: Database, project_id: str) -> list[Check]:
    """Those in force in a project: its own and global memory's. For a rule in both, its own."""
    query = """
        SELECT fact_id, text, flags FROM checks
        JOIN facts ON (facts.project_id, facts.id) = (checks.project_id, fact_id)
        WHERE checks.project_id IN (?1, ?2) AND NOT has_ended ORDER BY checks.project_id = ?1, fact_id
    """
    rows = db.execute(query, project_id, GLOBAL.id)
    found = {id_: {"id": id_, "rule": text, **json.loads(flags)} for id_, text, flags in rows}
    return list(found.values())  # type: ignore[arg-type]


def as_arguments(flags: Flags) -> str:
    """A check as it is given to `enforce` in a shell."""
    words = ["--finish"] if flags["finish"] else []
    for name in ("command", "edit", "unless", "after"):
        for value in flags[name]:
            words += [f"--{name}={value}"] if value.startswith("-") else [f"--{name}", value]
    return shlex.join([*words, "--block"] if flags["block"] else words)
