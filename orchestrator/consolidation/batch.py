"""A batch: the pending facts that one launch folds into memory, and the revision that it starts from."""

from dataclasses import dataclass

from orchestrator.consolidation import related
from orchestrator.jobs.lease import Lease
from orchestrator.memory.book import LEARNED
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts, revisions
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Files
from orchestrator.text.plain import size

BATCH_BYTES = 32_000
_SHORTEST_LINE_BYTES = 40


@dataclass(frozen=True)
class Batch:
    facts: list[Fact]
    revision: int
    files: Files  # Those of that revision, without learned.md.
    related: dict[str, list[Fact]]  # The live facts that are closest to each of the new.

    @property
    def is_only_habits(self) -> bool:
        return all(fact.kind == "habit" for fact in self.facts)

    def still_pending(self, memory: ProjectMemory) -> list[Fact]:
        """Its pending facts as they stand now: the user may have said one anew while the agent ran."""
        current = (facts.get(memory.db, memory.project.id, fact.id) for fact in self.facts)
        return [fact for fact in current if fact and fact.state == "pending"]

    def is_outdated(self, memory: ProjectMemory) -> bool:
        """Whether memory, or one of its facts, has changed since it was claimed."""
        has_new_revision = revisions.head(memory.db, memory.project.id).number != self.revision
        return has_new_revision or len(self.still_pending(memory)) != len(self.facts)


def claim_batch(memory: ProjectMemory, lease: Lease) -> Batch:
    """Take in the user's edits, and then the next facts with the revision that they are to join."""
    reconcile(memory)
    with memory.db.transaction():
        lease.confirm()
        files = memory.head_files()
        files.pop(LEARNED, None)  # Code keeps that list, and no agent sees it.
        new, revision = next_facts(memory), revisions.head(memory.db, memory.project.id).number
    return Batch(new, revision, files, related.find(memory, new))


def next_facts(memory: ProjectMemory) -> list[Fact]:
    """As many pending facts as fit into one raw_memories.md, and at least one if there is any."""
    chosen: list[Fact] = []
    threads: set[str] = set()
    room = BATCH_BYTES
    for fact in facts.pending(memory.db, memory.project.id, limit=BATCH_BYTES // _SHORTEST_LINE_BYTES):
        room -= size(_line(fact))
        if fact.thread_id not in threads:
            room -= size(f"\n{_heading(fact.thread_id)}")
        if room < 0 and chosen:
            break
        chosen.append(fact)
        threads.add(fact.thread_id)
    return chosen


def raw_memories(new: list[Fact]) -> str:
    """The text of raw_memories.md: the facts, under a heading for each session."""
    threads: dict[str, list[str]] = {}
    for fact in new:
        threads.setdefault(fact.thread_id, []).append(_line(fact))
    return "\n".join(_heading(thread_id) + "".join(lines) for thread_id, lines in threads.items())


def _line(fact: Fact) -> str:
    return f"- [f:{fact.id}] {fact.kind}, from {fact.source}: {fact.text}\n"


def _heading(thread_id: str) -> str:
    return f"## Thread: {thread_id or 'none'}\n"
