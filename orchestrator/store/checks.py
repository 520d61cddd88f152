"""The checks that the user gave to rules. A rule has at most one, which ends with it."""

import json
import shlex
from collections.abc import Iterable

from orchestrator.hook.check_shape import Check, Flags
from orchestrator.project import GLOBAL
from orchestrator.store import notices
from orchestrator.store.database import Database

# A fact, and all that it has superseded, in a project or in global memory.
_LINEAGE = """
    WITH RECURSIVE lineage (id) AS (
        SELECT ?3 UNION
        SELECT facts.id FROM facts JOIN lineage ON superseded_by = lineage.id WHERE project_id IN (?1, ?2)
    )
"""


def save(db: Database, project_id: str, fact_id: str, flags: Flags) -> None:
    db.execute("INSERT OR REPLACE INTO checks VALUES (?, ?, ?, 0, 0)", project_id, fact_id, json.dumps(flags))


def remove(db: Database, project_id: str, fact_id: str) -> None:
    db.execute("DELETE FROM checks WHERE project_id = ? AND fact_id = ?", project_id, fact_id)


def erase(db: Database, project_id: str, fact_id: str) -> None:
    """Remove a rule's check, those of the rules that it superseded, and the notices that name them."""
    deleted = db.execute(
        f"{_LINEAGE} DELETE FROM checks WHERE project_id = ?1"
        " AND (fact_id = ?3 OR has_ended AND fact_id IN lineage) RETURNING fact_id",
        *(project_id, GLOBAL.id, fact_id),
    )
    if subjects := tuple(f"check {id_} " for [id_] in deleted):
        notices.erase(db, lambda notice: notice.startswith(subjects))


def resume(db: Database, project_id: str, ids: Iterable[str]) -> None:
    """Put back the checks that ended with these facts. Call it while they are still retired."""
    db.execute_many(
        "UPDATE checks SET has_ended = 0 WHERE project_id = ?1 AND fact_id = ?2"
        " AND (SELECT state FROM facts WHERE project_id = ?1 AND id = ?2) = 'retired'",
        ((project_id, id_) for id_ in ids),
    )


def remove_orphans(db: Database) -> int:
    """Remove those whose rule a recovery did not bring back, and return their number."""
    standing = "SELECT project_id, id FROM facts WHERE state != 'retired'"
    return db.execute(f"DELETE FROM checks WHERE (project_id, fact_id) NOT IN ({standing})").rowcount


def untold(db: Database) -> list[tuple[str, str, Flags, bool]]:
    """Those that have ended or come back since `mark_told`: the project, the rule, and whether it ended."""
    query = "SELECT project_id, fact_id, flags, has_ended FROM checks WHERE has_ended != was_told_as_ended"
    return [
        (project_id, id_, json.loads(flags), ended) for project_id, id_, flags, ended in db.execute(query)
    ]


def mark_told(db: Database) -> None:
    db.execute("UPDATE checks SET was_told_as_ended = has_ended")


def ended_before(db: Database, project_id: str, fact_id: str) -> Flags | None:
    """The check that a rule had before it last left, or else the latest of the rules that it superseded."""
    query = f"""{_LINEAGE}
        SELECT flags FROM checks JOIN facts ON (facts.project_id, facts.id) = (checks.project_id, fact_id)
        WHERE checks.project_id IN (?1, ?2) AND has_ended AND fact_id IN lineage
        ORDER BY fact_id != ?3, retired_at DESC
    """
    flags = db.value(query, project_id, GLOBAL.id, fact_id)
    return json.loads(flags) if flags else None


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
