"""Forgetting across the whole data folder: a project's memory, global memory, and runs in flight."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from orchestrator.errors import JobError
from orchestrator.files import remove
from orchestrator.hosts.keepers import Keepers
from orchestrator.jobs.lease import end_abandoned_runs, is_held
from orchestrator.memory import database_repair, forgetting, lookup
from orchestrator.memory.reconcile import changing, reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.live import settings_in_force
from orchestrator.store import erasure, facts, jobs, places, projects, sessions, transcripts
from orchestrator.store.facts import Fact

_WAIT_SECONDS = 10
OUT_OF_REACH = (
    "Out of Afterword's reach: the tools' own transcripts, exported files, backups, "
    "and a sync remote's history."
)


class Holder(TypedDict):
    """Another fact that has the same words, or an earlier version of them."""

    id: str
    project: str


class Forgotten(TypedDict):
    forgotten: list[str]
    still_in: list[Holder]
    note: str


@dataclass(frozen=True)
class Forgetting:
    memory: ProjectMemory
    facts: list[Fact]
    thread_id: str | None = None

    @classmethod
    def of_facts(cls, memory: ProjectMemory, references: list[str]) -> "Forgetting":
        named = [each for reference in references for each in lookup.by_id(memory, reference)]
        found = {
            each.id: each for scope, fact in named for each in forgetting.with_earlier_wordings(scope, fact)
        }
        return cls(memory, list(found.values()))

    @classmethod
    def of_session(cls, memory: ProjectMemory, reference: str) -> "Forgetting":
        threads = {session.thread_id for session in sessions.of_project(memory.db, memory.project.id)}
        roots = places.roots(memory.db, memory.project)
        threads |= {
            file.thread_id for file in transcripts.known(memory.db).values() if file.project_root in roots
        }
        thread_id = lookup.one_session(threads, reference)
        return cls(memory, forgetting.facts_only_from(memory, thread_id), thread_id)

    def carry_out(self) -> Forgotten:
        memory, db, ids = self.memory, self.memory.db, [fact.id for fact in self.facts]
        turn_keys = self._turn_keys()
        reconcile(memory.shared)  # So that a page there which cannot be read stops this before it begins.
        with changing(memory):
            holders = forgetting.erase(memory, ids, thread_id=self.thread_id, turn_keys=turn_keys)
        with changing(memory.shared):
            if shared := [id_ for id_ in ids if facts.get(db, memory.shared.project.id, id_)]:
                forgetting.erase(memory.shared, shared)
        for scope in (memory, memory.shared):
            remove(scope.data_dir.clones / f"{scope.project.id}.git")  # The next sync fetches it again.
        remaining = [Holder(id=fact.id, project=memory.project.root) for fact in holders]
        for project in projects.known(db):
            remaining += [
                Holder(id=id_, project=project.root)
                for id_ in ids
                if (fact := facts.get(db, project.id, id_)) and fact.text
            ]
        self._wait_for_runs_to_stop()
        erasure.scrub(db)
        return Forgotten(forgotten=ids, still_in=remaining, note=OUT_OF_REACH)

    def damaged_databases(self) -> list[Path]:
        """The databases that a recovery set aside, from which nothing can be erased."""
        return database_repair.set_aside(self.memory.data_dir)

    def backups(self) -> list[Path]:
        """The archives that were taken before a merge or a restore."""
        return sorted(self.memory.data_dir.backups.glob("*"))

    def _turn_keys(self) -> list[int]:
        """The keys of the session's turns, so that a fork's copy of them is not read either."""
        if not self.thread_id:
            return []
        keys: list[int] = []
        data_dir = self.memory.data_dir
        keepers = Keepers(settings_in_force(data_dir, or_defaults=True)[0].general, data_dir)
        for file in transcripts.known(self.memory.db).values():
            with suppress(JobError, OSError):
                if file.thread_id == self.thread_id:
                    keys += [turn.key for turn in keepers.open(file.path, file.origin).turns()]
        return keys

    def _wait_for_runs_to_stop(self) -> None:
        """Wait for the runs in flight, which have the words in their prompts, to notice and clear up."""
        db, deadline = self.memory.db, time.monotonic() + _WAIT_SECONDS
        running = {job.token for job in jobs.unfinished(db, self.memory.project.id) if is_held(job)}
        while (
            running & {job.token for job in jobs.unfinished(db, self.memory.project.id)}
            and time.monotonic() < deadline
        ):
            time.sleep(0.05)
        end_abandoned_runs(db, self.memory.data_dir)
