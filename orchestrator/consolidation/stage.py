"""Stage 2 for one project: materialize a batch, have an agent fold it in, judge the result, publish."""

from dataclasses import dataclass

from orchestrator.agents import budget
from orchestrator.agents.choice import SUPPORTED
from orchestrator.agents.launcher import Call
from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import gate, json_mode
from orchestrator.consolidation.workspace import (
    RAW_MEMORIES,
    SOURCES,
    AgentOutput,
    Workspace,
    next_batch,
    raw_memories,
)
from orchestrator.errors import JobError
from orchestrator.jobs.lease import Lease
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory import daily_log, layout
from orchestrator.memory.book import HANDBOOK, LEARNED, SUMMARY, Book
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import BUILTIN
from orchestrator.settings.schema import Stage
from orchestrator.store import events, facts, jobs, receipts, revisions, sessions
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Files
from orchestrator.text.plain import count, estimate_tokens
from orchestrator.text.templates import render

MAX_RESTARTS = 3
_READINGS = 3  # An agent is sent its files again with each step, and writes them out once.


def consolidate(runtime: Runtime, memory: ProjectMemory) -> Outcome:
    daily_log.update(
        memory, takes_new=runtime.config.for_project(memory.project).consolidate.schedule == "daily_log"
    )
    key = jobs.JobKey(memory.project.id, "consolidate")
    if not next_batch(memory):
        jobs.settle(memory.db, key)
        return Outcome("idle")

    def work(lease: Lease) -> bool:
        published = restarts = 0
        while next_batch(memory):
            if runtime.first_that_works(
                agents(runtime, memory), lambda agent: _Round(runtime, memory, agent, lease).run()
            ):
                published += 1
            elif (restarts := restarts + 1) >= MAX_RESTARTS:
                raise JobError(
                    "deferred", "Memory kept being edited while the agent ran. The edits are kept."
                )
        return published > 0

    return runtime.run_job(memory.db, memory.project, key, work)


def agents(runtime: Runtime, memory: ProjectMemory) -> list[str]:
    return runtime.agents(
        memory.project, "consolidate", sessions.last_host(memory.db, memory.project.id, SUPPORTED)
    )


def estimate(memory: ProjectMemory) -> int:
    """About how many tokens it would take to consolidate what is pending."""
    pending = facts.pending(memory.db, memory.project.id)
    if not pending:
        return 0
    files = memory.head_files() | {RAW_MEMORIES: raw_memories(pending)}
    prompt = render("consolidate.md", is_first=HANDBOOK not in files, fact_count=len(pending), files=None)
    return budget.estimate(prompt, _file_tokens(files), writes=True)


def _file_tokens(files: Files) -> int:
    return _READINGS * sum(
        estimate_tokens(files.get(path, "")) for path in (HANDBOOK, SUMMARY, RAW_MEMORIES, SOURCES)
    )


@dataclass
class _Round:
    """One batch, with one agent."""

    runtime: Runtime
    memory: ProjectMemory
    agent: str
    lease: Lease

    def __post_init__(self) -> None:
        self.db, self.project_id = self.memory.db, self.memory.project.id
        self.about = {"stage": "consolidate", "agent": self.agent}

    def run(self) -> bool:
        """False if memory changed meanwhile, so that the batch has to be done again."""
        reconcile(self.memory)
        with self.db.transaction():
            self.lease.confirm()
            base = revisions.head(self.db, self.project_id).number
            head, batch = self.memory.head_files(), next_batch(self.memory)
        head.pop(LEARNED, None)  # Code keeps that list, and no agent sees it.
        if not batch:
            return True
        self.runtime.progress(f"Consolidating {count(len(batch), 'fact')} with {self.agent}")
        events.add(self.db, self.project_id, "started", self.about | {"facts": len(batch)})
        workspace = Workspace.materialize(self.memory, batch, head)
        try:
            self._propose(workspace, head, batch)
            output = workspace.collect()
        finally:
            if self.lease.renew():  # Or the folder is already the successor's.
                workspace.discard()
        published = self._publish(output, base, head, batch)
        reconcile(self.memory)
        return published

    def _propose(self, workspace: Workspace, head: Files, batch: list[Fact]) -> None:
        if self.agent == BUILTIN:
            book = Book(head)
            for fact in batch:
                book.file(fact)
            layout.build_summary(
                book, facts.live(self.db, self.project_id) | {fact.id: fact for fact in batch}
            )
            workspace.write(book.files())
            return
        settings = self.runtime.config.for_project(self.memory.project)
        agent, files = settings.agents[self.agent], head | workspace.inputs
        about = {"is_first": HANDBOOK not in head, "fact_count": len(batch)}
        timeout = settings.consolidate.timeout_seconds
        if settings.consolidate.mode == "write" and agent.consolidate:
            prompt = render("consolidate.md", **about, files=None)
            call = Call(
                prompt, timeout, work=workspace.folder, file_tokens=_file_tokens(files), recipe="consolidate"
            )
            try:
                self.runtime.launcher.call(self.agent, settings, call, self.lease)
                return
            except JobError as error:
                if error.reason not in ("no_sandbox", "no_writes"):
                    raise
                self.runtime.note(f"{error} For now it consolidates without tools (consolidate.mode: json).")
                events.add(
                    self.db,
                    self.project_id,
                    "fell_back",
                    self.about | {"reason": error.reason, "mode": "json"},
                )
        # The consolidate recipe has tools, so the other one is used, with this stage's model.
        recipe: Stage = "extract" if agent.extract else "consolidate"
        prompt = render(
            "consolidate.md", **about, files={path: files[path] for path in json_mode.SHOWN if path in files}
        )
        model = agent.consolidate.model if agent.consolidate else None
        rewritten = sum(estimate_tokens(files.get(path, "")) for path in (HANDBOOK, SUMMARY, RAW_MEMORIES))
        call = Call(
            prompt,
            timeout,
            json_mode.SCHEMA,
            file_tokens=rewritten,
            recipe=recipe,
            model=model,
        )
        reply = self.runtime.launcher.call(self.agent, settings, call, self.lease)
        workspace.write(json_mode.files_of(self.agent, agent, reply))

    def _publish(self, output: AgentOutput, base: int, head: Files, batch: list[Fact]) -> bool:
        reconcile(self.memory)
        with self.db.transaction():
            self.lease.confirm()
            # Read again: a fact may have been said anew, by the user, while the agent ran.
            new = [
                now
                for fact in batch
                if (now := facts.get(self.db, self.project_id, fact.id)) and now.state == "pending"
            ]
            if revisions.head(self.db, self.project_id).number != base or len(new) != len(batch):
                events.add(self.db, self.project_id, "skipped", self.about | {"reason": "edited_meanwhile"})
                return False
            live, successors = (
                facts.live(self.db, self.project_id),
                facts.successors_of_rules(self.db, self.project_id),
            )
            verdict = gate.judge(output, head, live, new, successors)
            learned = Book({LEARNED: self.memory.head_files().get(LEARNED, "")})
            learned.remove_citations(verdict.retired)
            layout.tidy(learned)
            for older, later in verdict.mends.merges:
                receipts.note_repetition(self.db, self.project_id, older, later)
            filed = [fact.id for fact in new if fact.id not in verdict.retired]
            number = revisions.add(
                self.db,
                self.project_id,
                verdict.files | learned.files(),
                "consolidate",
                self.agent,
                [*filed, *verdict.retired],
            )
            facts.make_live(self.db, self.project_id, filed)
            facts.retire(self.db, self.project_id, verdict.retired)
            counts = {
                "revision": number,
                "filed": len(filed),
                "retired": [*verdict.retired],
                "mends": verdict.mends.for_log(),
            }
            events.add(self.db, self.project_id, "completed", self.about | counts)
        self.runtime.progress(f"  revision {number}: {len(filed)} filed, {len(verdict.retired)} retired")
        return True
