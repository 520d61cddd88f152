"""Forgetting across the whole data folder: a project's memory, global memory, and runs in flight."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import JobError
from orchestrator.files import remove
from orchestrator.hosts.reader import open_transcript
from orchestrator.jobs.lease import end_abandoned_runs, is_held
from orchestrator.memory import forgetting, lookup
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import erasure, facts, jobs, projects, sessions, transcripts
from orchestrator.store.facts import Fact

_WAIT_SECONDS = 10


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
        threads |= {
            file.thread_id
            for file in transcripts.known(memory.db).values()
            if file.project_root == memory.project.root
        }
        thread_id = lookup.one_session(threads, reference)
        return cls(memory, forgetting.facts_only_from(memory, thread_id), thread_id)

    def carry_out(self) -> list[dict[str, str]]:
        """Returns the other facts that have the same words."""
        db, ids = self.memory.db, [fact.id for fact in self.facts]
        scopes = (self.memory, self.memory.shared)
        for scope in scopes:
            reconcile(scope)
        holders = forgetting.erase(self.memory, ids, thread_id=self.thread_id, turn_keys=self._turn_keys())
        remaining = [{"id": fact.id, "project": self.memory.project.root} for fact in holders]
        if shared := [id_ for id_ in ids if facts.get(db, self.memory.shared.project.id, id_)]:
            forgetting.erase(self.memory.shared, shared)
        for scope in scopes:
            reconcile(scope)
            remove(scope.data_dir.clones / f"{scope.project.id}.git")  # The next sync fetches it again.
        for project in projects.known(db):
            remaining += [
                {"id": id_, "project": project.root}
                for id_ in ids
                if (fact := facts.get(db, project.id, id_)) and fact.text
            ]
        self._wait_for_runs_to_stop()
        erasure.scrub(db)
        return remaining

    def _turn_keys(self) -> list[int]:
        """So that a fork's copy of the session is not read either."""
        keys: list[int] = []
        for file in transcripts.known(self.memory.db).values() if self.thread_id else ():
            with suppress(JobError, OSError):
                if file.thread_id == self.thread_id:
                    keys += [turn.key for turn in open_transcript(Path(file.path)).turns()]
        return keys

    def _wait_for_runs_to_stop(self) -> None:
        """A run in flight has the words in its prompt. It notices the forgetting, and clears up."""
        db, deadline = self.memory.db, time.monotonic() + _WAIT_SECONDS
        running = {job.token for job in jobs.unfinished(db, self.memory.project.id) if is_held(job)}
        while (
            running & {job.token for job in jobs.unfinished(db, self.memory.project.id)}
            and time.monotonic() < deadline
        ):
            time.sleep(0.05)
        end_abandoned_runs(db, self.memory.data_dir)
