"""`projects remove`: erasing all that is kept of a project, as thoroughly as `forget` erases a fact."""

import json
from contextlib import suppress
from pathlib import Path
from typing import TypedDict

from orchestrator.commands.forget import OUT_OF_REACH
from orchestrator.commands.projects import Projects
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.extraction.catalog import locator
from orchestrator.files import remove, remove_drafts
from orchestrator.hosts.keepers import Keepers
from orchestrator.identity import tenancy
from orchestrator.identity.resolver import Resolver
from orchestrator.jobs.lease import stopping_runs
from orchestrator.memory import database_repair, skills
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall.export import remove_block
from orchestrator.recall.refresh import refresh
from orchestrator.store import (
    capture,
    erasure,
    events,
    exports,
    facts,
    notices,
    places,
    project_rows,
    projects,
    sessions,
    transcripts,
    unconverted,
    visits,
)
from orchestrator.text.plain import CITATION


class Removed(TypedDict):
    removed: str
    facts: int
    still_in: list[str]  # Backups, damaged databases and exports that could not be changed.
    note: str


def removable(known: Projects, name: str) -> Project:
    """One that was removed before counts too, so that an interrupted removal can be repeated."""
    project = known.named(name)
    if not places.of_project(known.db, project.id):
        raise UsageError(f"{name} has no memory. `afterword projects` lists the projects that have.")
    return project


def remove_project(known: Projects, project: Project) -> Removed:
    db, data_dir, config = known.db, known.data_dir, known.load_config()
    memory, resolver = ProjectMemory(db, data_dir, project), Resolver(db, data_dir)
    number, threads = (
        projects.count_facts(db, project.id),
        _own_sessions(memory, resolver, Keepers(config.general, data_dir)),
    )
    submitted = [
        file for file in data_dir.submitted.glob("*.jsonl") if _project_of(file, resolver) == project
    ]
    files = [memory.root, data_dir.clones / f"{project.id}.git", Path(data_dir.unreadable(project.id))]
    files += [data_dir.views, *submitted]
    with stopping_runs(db, data_dir, project.id), db.transaction():
        ids = {fact.id for fact in facts.every(db, project.id)}
        notices.erase(db, lambda line: not ids.isdisjoint(CITATION.findall(line)))
        unchanged = [file for file in exports.of_project(db, project.id) if not _is_cleared(file)]
        project_rows.delete(db, project.id)
        unconverted.retry_all(db)  # A converter's message may quote any project's session.
        for thread_id in threads:
            erasure.delete_session(db, project.id, thread_id)
        events.add(db, None, "removed", {"id": project.id, "facts": number})
        # Before the commit: afterwards, the files would pass for a memory whose database was lost.
        skills.withdraw_outdated(memory, [])
        for file in files:
            remove(file)
        remove_drafts(data_dir.recalls, data_dir.tool_recalls)
        for place in places.of_project(db, project.id):
            if not place.until:
                tenancy.withdraw_from_hooks(data_dir, place.path, told=0)
        capture.leave_out_the_past(db, project.id)
    remove(memory.root)  # A run that was called off may have left its workspace.
    refresh(memory, lambda: config)
    erasure.scrub(db)
    copies = [*sorted(data_dir.backups.glob("*")), *database_repair.set_aside(data_dir), *unchanged]
    return Removed(removed=project.id, facts=number, still_in=list(map(str, copies)), note=OUT_OF_REACH)


def _is_cleared(exported: Path) -> bool:
    """Take the block out of a file, since nothing would update it again."""
    with suppress(AfterwordError, OSError):
        remove_block(exported)
        return True
    return False


def _own_sessions(memory: ProjectMemory, resolver: Resolver, keepers: Keepers) -> set[str]:
    """The sessions that are known to have run in the project, and in no other."""
    db, project = memory.db, memory.project
    own = {each.thread_id for each in sessions.of_project(db, project.id)}
    shared: set[str] = set()
    visited = visits.known(db)
    for file in transcripts.known(db).values():
        roots = filter(None, (file.project_root, *visited.get(file.path, ())))
        if project in (seen_in := set(map(locator(resolver, keepers, file), roots))):
            (own if len(seen_in) == 1 else shared).add(file.thread_id)
    for other in projects.known(db):
        shared |= {each.thread_id for each in sessions.of_project(db, other.id) if other != project}
    return own - shared


def _project_of(submitted: Path, resolver: Resolver) -> Project | None:
    with suppress(OSError, ValueError, KeyError), submitted.open("rb") as file:
        return resolver.containing(json.loads(file.readline())["cwd"])
    return None
