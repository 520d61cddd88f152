"""Stage 2 for one project: fold its pending facts into memory, batch by batch."""

from collections.abc import Callable

from orchestrator.agents import budget
from orchestrator.agents.runtime import Runtime
from orchestrator.consolidation import gate, routing, writers
from orchestrator.consolidation.batch import Batch, claim_batch, next_facts, raw_memories
from orchestrator.consolidation.workspace import RAW_MEMORIES, AgentOutput, materialize
from orchestrator.consolidation.writers import Writer
from orchestrator.errors import JobError
from orchestrator.jobs.lease import Lease
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory import daily_log, layout
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import conflicts, deliveries, doubts, events, facts, jobs, receipts, summary_lines
from orchestrator.text.plain import count

MAX_RESTARTS = 3


def consolidate_batch(
    memory: ProjectMemory, writer: Writer, lease: Lease, timeout: float, progress: Callable[[str], None]
) -> bool:
    """Fold one batch into memory. False if memory changed meanwhile, so that it has to be done again."""
    batch = claim_batch(memory, lease)
    if not batch.facts:
        return True
    if batch.is_only_habits:  # Code alone places those, so an agent would have nothing to decide.
        writer = writers.Builtin()
    progress(f"Consolidating {count(len(batch.facts), 'fact')} with {writer.agent}")
    _log(memory, writer, "started", facts=len(batch.facts))

    with materialize(memory, batch, lease) as workspace:
        # In write mode, this launches the agent with file tools in the workspace.
        writer.run(workspace, timeout=timeout, heartbeat=lease)
        workspace.check_inputs_intact()
        output = workspace.read_outputs()

    with changing(memory):
        lease.confirm()
        if batch.is_outdated(memory):
            _log(memory, writer, "skipped", reason="edited_meanwhile")
            return False
        draft = _draft(memory, batch, output)
        gate.check_memory_md_exists(draft)
        gate.check_progress(draft)
        verdict = gate.mend(draft)
        revision = _publish(memory, verdict, writer)
    progress(f"  revision {revision}: {len(verdict.filed)} filed, {len(verdict.retired)} retired")
    return True


def consolidate(runtime: Runtime, memory: ProjectMemory) -> Outcome:
    """Run the project's consolidation job, until no fact is pending."""
    settings = runtime.config.for_project(memory.project)
    daily_log.update(memory, takes_new=settings.consolidate.schedule == "daily_log")
    key = jobs.JobKey(memory.project.id, "consolidate")
    with memory.db.transaction():
        if not facts.pending(memory.db, memory.project.id, limit=1):
            jobs.settle(memory.db, key)
            return Outcome("idle")

    def work(lease: Lease) -> bool:
        def attempt(agent: str) -> bool:
            writer = writers.writer_for(runtime, settings, agent)
            timeout = settings.consolidate.timeout_seconds
            return consolidate_batch(memory, writer, lease, timeout, runtime.progress)

        has_published, restarts = False, 0
        while next_facts(memory):
            agents = routing.route(runtime, memory.db, memory.project).agents()
            if runtime.first_that_works(agents, attempt):
                has_published = True
            elif (restarts := restarts + 1) >= MAX_RESTARTS:
                message = "Memory kept being edited while the agent ran. The edits are kept."
                raise JobError("deferred", message)
        return has_published

    return runtime.run_job(memory.db, memory.project, key, work)


def estimate(memory: ProjectMemory) -> int:
    """About how many tokens a consolidation would take, with the facts that are pending now."""
    pending = facts.pending(memory.db, memory.project.id)
    files = memory.head_files() | {RAW_MEMORIES: raw_memories(pending)}
    return budget.estimate(writers.prompt(files, len(pending)), writers.write_mode_tokens(files), writes=True)


def _draft(memory: ProjectMemory, batch: Batch, output: AgentOutput) -> gate.Draft:
    """Hand the gate, which reads nothing itself, the agent's output and the facts as they stand."""
    db, project_id = memory.db, memory.project.id
    standing = gate.Standing(
        batch.files,
        facts.live(db, project_id),
        batch.still_pending(memory),
        batch.related,
        facts.count_users_predecessors(db, project_id),
        summary_lines.added_by_user(db, project_id),
        doubts.loose_quotes(db, project_id),
    )
    return gate.parse(output, standing)


def _publish(memory: ProjectMemory, verdict: gate.Verdict, writer: Writer) -> int:
    """Commit a verdict, and return the number of its revision."""
    learned = Book({LEARNED: memory.head_files().get(LEARNED, "")})
    learned.remove_citations(verdict.retired)
    layout.tidy(learned)
    for older, later in verdict.mends.merges:
        receipts.note_repetition(memory.db, memory.project.id, older, later)
        deliveries.note_same(memory.db, memory.project.id, older, later)
    conflicts.add(memory.db, memory.project.id, verdict.conflicts)
    counts = {"filed": len(verdict.filed), "retired": [*verdict.retired], "mends": verdict.mends.for_log()}
    return memory.commit(
        verdict.files | learned.files(),
        cause="consolidate",
        author=writer.agent,
        live=verdict.filed,
        retired=verdict.retired,
        event="completed",
        details={"stage": "consolidate", "agent": writer.agent, **counts},
    )


def _log(memory: ProjectMemory, writer: Writer, event: events.Event, **details: object) -> None:
    about = {"stage": "consolidate", "agent": writer.agent}
    events.add(memory.db, memory.project.id, event, about | details)
