"""Revisions, and what each changed."""

import difflib
from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import revisions
from orchestrator.store.revisions import Cause, Revision
from orchestrator.text.plain import iso_time


class RevisionReport(TypedDict):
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
    return {
        "revision": revision.number,
        "time": iso_time(revision.made_at),
        "cause": revision.cause,
        "by": revision.author,
        "restores": revision.restores,
        "added": len({line for line in diff if line.startswith("+- ")}),
        "removed": len({line for line in diff if line.startswith("-- ")}),
        "diff": "\n".join(diff),
    }


def latest(memory: ProjectMemory, limit: int) -> list[RevisionReport]:
    return [
        describe(memory, revision) for revision in revisions.every(memory.db, memory.project.id)[::-1][:limit]
    ]


def one(memory: ProjectMemory, number: int) -> RevisionReport:
    for revision in revisions.every(memory.db, memory.project.id):
        if revision.number == number:
            return describe(memory, revision)
    raise UsageError(f"There is no revision {number}. `afterword history` lists them.")
