"""Revisions, and what each changed."""

import difflib
from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.memory import traits
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import fact_edits, revisions
from orchestrator.store.revisions import Cause, Revision
from orchestrator.text.plain import iso_time


class _Changes(TypedDict, total=False):
    changes: list[str]  # To facts, where the diff does not show them. Left out if there are none.


class RevisionReport(_Changes):
    """A revision, as `history --json` prints it."""

    revision: int
    time: str
    cause: Cause | None
    by: str
    restores: int | None
    added: int
    removed: int
    diff: str


def describe(memory: ProjectMemory, revision: Revision) -> RevisionReport:
    before, after = (revisions.files(memory.db, memory.project.id, revision.number - back) for back in (1, 0))
    diff: list[str] = []
    for path in sorted(before.keys() | after.keys()):
        if before.get(path) != after.get(path):
            old, new = (files.get(path, "").splitlines() for files in (before, after))
            diff += difflib.unified_diff(old, new, path, path, n=1, lineterm="")
    report: RevisionReport = {
        "revision": revision.number,
        "time": iso_time(revision.made_at),
        "cause": revision.cause,
        "by": revision.author,
        "restores": revision.restores,
        "added": len({line for line in diff if line.startswith("+- ")}),
        "removed": len({line for line in diff if line.startswith("-- ")}),
        "diff": "\n".join(diff),
    }
    if changes := _changes(memory, revision, report["diff"]):
        report["changes"] = changes
    return report


def _changes(memory: ProjectMemory, revision: Revision, diff: str) -> list[str]:
    db, project_id = memory.db, memory.project.id
    changes = [
        f"[f:{each.fact_id}] {traits.in_words(each.name, each.now)}"
        for each in fact_edits.of_revision(db, project_id, revision.number)
    ]
    if revision.cause == "edit":  # It can retire a fact that stands in no file yet.
        changed = revisions.changed_facts(db, project_id, revision.number)
        changes += [f"[f:{id_}] retired" for id_ in changed if id_ not in diff]
    return changes


def latest(memory: ProjectMemory, limit: int) -> list[RevisionReport]:
    return [
        describe(memory, revision) for revision in revisions.every(memory.db, memory.project.id)[::-1][:limit]
    ]


def one(memory: ProjectMemory, number: int) -> RevisionReport:
    for revision in revisions.every(memory.db, memory.project.id):
        if revision.number == number:
            return describe(memory, revision)
    raise UsageError(f"There is no revision {number}. `afterword history` lists them.")
