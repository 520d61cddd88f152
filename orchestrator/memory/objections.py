"""What becomes of a fact that later words contradict: it leaves, or it waits for the user's verdict."""

from typing import cast

from orchestrator.memory import replacing
from orchestrator.memory.book import Book
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import doubts, facts, objections
from orchestrator.store.facts import MAX_PREDECESSORS, Claim, Fact, Mention, Retirement, Source
from orchestrator.store.objections import Objection
from orchestrator.store.revisions import Cause

_MAX_RETIRED_IN_A_SESSION = 3


def take_in(memory: ProjectMemory, wrong: list[Mention], new: list[Claim], agent: str) -> None:
    """Retire what may leave on these words, as one revision. The rest waits. Call it inside `changing`."""
    db, project_id = memory.db, memory.project.id
    retired: dict[str, Retirement] = {}
    for mention in wrong:
        fact, quote = facts.get(db, project_id, mention.fact_id), mention.quote
        is_known = any(
            each.turn_key == quote.turn_key for each in objections.of_fact(db, project_id, mention.fact_id)
        )
        if is_known or not fact or fact.state == "retired" or fact.said_at >= mention.said_at:
            continue
        has_room = objections.count_in_session(db, project_id, mention.thread_id) < _MAX_RETIRED_IN_A_SESSION
        if has_room and (retirement := _retirement(memory, fact, mention, new, retired)):
            retired[fact.id] = retirement
        speaker = cast(Source, quote.role)
        objection = Objection(
            fact.id, quote.turn_key, mention.thread_id, speaker, mention.said_at, quote.text
        )
        objections.add(db, project_id, objection, is_open=fact.id not in retired)
    _retire(memory, retired, "correction", agent)


def _retirement(
    memory: ProjectMemory, fact: Fact, mention: Mention, new: list[Claim], retired: dict[str, Retirement]
) -> Retirement | None:
    """A rule or decision of the user's leaves only for a successor that the same turn states."""
    from orchestrator.memory.succession import may_supersede  # Too slow to import for `status`.

    if fact.is_request or not fact.is_guarded:
        return Retirement("contradicted")
    taken = facts.count_users_predecessors(memory.db, memory.project.id)
    quotes = doubts.loose_quotes(memory.db, memory.project.id)
    for claim in new:
        later = facts.get(memory.db, memory.project.id, claim.fact.id)
        if claim.turn_key != mention.quote.turn_key or not later or not later.trusted:
            continue
        predecessors = taken.get(later.id, 0) + sum(end.successor == later.id for end in retired.values())
        stands = later.state != "retired" and later.id not in retired
        if stands and predecessors < MAX_PREDECESSORS and may_supersede(later, fact, quotes.get(later.id)):
            return Retirement("superseded", later.id)
    return None


def _retire(memory: ProjectMemory, retired: dict[str, Retirement], cause: Cause, author: str) -> None:
    if retired:
        book = Book(memory.head_files())
        replacing.take_out(memory, book, retired.keys())
        details = {"retired": sorted(retired)}
        memory.commit(
            book.files(), cause=cause, author=author, retired=retired, event="corrected", details=details
        )


def waiting(memory: ProjectMemory) -> list[Fact]:
    """The facts that stand against later words until the user decides."""
    db, project_id = memory.db, memory.project.id
    found = (facts.get(db, project_id, each.fact_id) for each in objections.waiting(db, project_id))
    return list(filter(None, found))


def settle(memory: ProjectMemory, fact: Fact, *, upheld: bool) -> bool:
    """Retire the fact if the objection is upheld, or else keep it. False if it has ended meanwhile."""
    with changing(memory):
        if fact.id not in {each.id for each in waiting(memory)}:
            return False
        objections.close(memory.db, memory.project.id, fact.id)
        if upheld:
            _retire(memory, {fact.id: Retirement("contradicted")}, "review", "user")
    return True
