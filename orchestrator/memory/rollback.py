"""Going back to an earlier revision."""

from orchestrator.errors import UsageError
from orchestrator.memory.book import LEARNED, Book
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import checks, conflicts, fact_edits, facts, jobs, revisions
from orchestrator.store.facts import Retirement

_RETIRE_UNFILED = ("remember", "edit", "review", "correction", "rollback")


def restore(memory: ProjectMemory, target: int | None) -> tuple[int, int]:
    """Restore a revision, or the one before. Returns its number, and that of the new one that holds it."""
    db, project_id = memory.db, memory.project.id
    with changing(memory):
        head = revisions.head(db, project_id).number
        if target is None:
            target = _previous(memory, head)
        if not 0 <= target <= head:
            raise UsageError(
                f"There is no revision {target}. `afterword history` lists them; 0 is the empty memory."
            )
        files = revisions.files(db, project_id, target)
        then, now = Book(files), Book(memory.head_files())
        live = then.filed_ids() | then.learned_ids()  # What was saved by then needs no new launch to stay.
        earlier = revisions.states_at(db, project_id, target)
        replaced, brought_back = _unfiled_changes(memory, target)
        gone = (now.filed_ids() | now.learned_ids() | {id_ for id_ in brought_back if earlier[id_]}) - live
        pending = {id_ for id_ in replaced if not earlier[id_]} - live
        checks.resume(db, project_id, live | pending)
        # A fact that leaves keeps its traits, so that it is still private if it is said again.
        traits = {
            id_: was for id_, was in fact_edits.traits_at(db, project_id, target).items() if id_ not in gone
        }
        number = memory.commit(
            files,
            cause="rollback",
            author="user",
            live=live - facts.live(db, project_id).keys(),
            pending=pending,
            retired={id_: earlier.get(id_) or Retirement("rolled_back") for id_ in gone},
            traits=traits,
            restores=target,
            event="rolled_back",
            details={"restores": target, "retired": len(gone)},
        )
        conflicts.settle_only_in(db, project_id, _in_effect(memory, target))
        if (pending or traits) and facts.count(db, project_id, "pending"):  # An ask starts no consolidation.
            jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
    return target, number


def _unfiled_changes(memory: ProjectMemory, since: int) -> tuple[set[str], set[str]]:
    """The facts that the user replaced before they stood in any file, and those that a rollback brought back.

    The files cannot tell of these.
    """
    db, project_id = memory.db, memory.project.id
    replaced, brought_back = set(), set()
    for change in revisions.last_changes(db, project_id, since):
        states = change.was, change.now
        if change.cause == "rollback" and states == ("retired", "pending"):
            brought_back.add(change.fact_id)
        elif change.cause in _RETIRE_UNFILED and states == ("pending", "retired"):
            learned = revisions.files(db, project_id, change.number - 1).get(LEARNED, "")
            if change.fact_id not in learned:
                replaced.add(change.fact_id)
    return replaced, brought_back


def _in_effect(memory: ProjectMemory, number: int) -> list[int]:
    """The revisions whose changes make up this one, latest first.

    A rollback stands where the revision that it restored stood, so repeating it walks further back.
    """
    restores = {each.number: each.restores for each in revisions.every(memory.db, memory.project.id)}
    numbers = []
    while number:
        if (restored := restores[number]) is None:
            numbers.append(number)
        number = number - 1 if restored is None else restored
    return numbers


def _previous(memory: ProjectMemory, number: int) -> int:
    if not (numbers := _in_effect(memory, number)):
        raise UsageError("There is nothing to undo.")
    return numbers[0] - 1
