"""Counting the sessions in which the user asked for something, and making a habit of what recurs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from orchestrator.store import facts, receipts
from orchestrator.store.database import Database
from orchestrator.store.facts import LAPSE_SECONDS, Claim
from orchestrator.store.receipts import Receipt


def count_sessions(db: Database, evidence: Iterable[Receipt]) -> int:
    """In how many sessions these sayings fell. A fork and the session that it copies are one."""
    return len({_origin(db, each.thread_id) for each in evidence if each.thread_id})


def _origin(db: Database, thread_id: str) -> str:
    """What a session shares with all its forks. A lineage may name a parent, which has one too."""
    passed = set()
    while thread_id not in passed:
        passed.add(thread_id)
        query = "SELECT lineage FROM transcripts WHERE thread_id = ?"
        thread_id = db.value(query, thread_id) or thread_id
    return thread_id


def session_counts(db: Database, project_id: str) -> dict[str, int]:
    """The number of sessions of each habit that stands, by its id."""
    query = "SELECT id FROM facts WHERE project_id = ? AND kind = 'habit' AND state != 'retired'"
    ids = [row["id"] for row in db.execute(query, project_id)]
    return {id_: count_sessions(db, receipts.of_fact(db, project_id, id_)) for id_ in ids}


def sessions_by_fact(db: Database, project_id: str, *, only_users: bool = False) -> dict[str, int]:
    """In how many sessions each fact was heard, by its id."""
    query = "SELECT fact_id, thread_id FROM receipts WHERE project_id = ? AND thread_id != ''"
    origin = cache(partial(_origin, db))
    origins = defaultdict(set)
    for id_, thread_id in db.execute(query + " AND source = 'user'" * only_users, project_id).fetchall():
        origins[id_].add(origin(thread_id))
    return {id_: len(each) for id_, each in origins.items()}


def has_recurred(db: Database, project_id: str, id_: str, sessions_needed: int) -> bool:
    """Whether an ask was heard in enough sessions without lapsing between two of them."""
    runs: list[list[Receipt]] = []
    for receipt in receipts.of_fact(db, project_id, id_):
        if not runs or receipt.said_at - runs[-1][-1].said_at > LAPSE_SECONDS:
            runs.append([])
        runs[-1].append(receipt)
    return any(count_sessions(db, run) >= sessions_needed for run in runs)


def joined_to_known(db: Database, project_id: str, stated: list[Claim]) -> list[Claim]:
    """The claims, with each ask that says the same as a fact of the user's in that fact's words."""
    if not any(claim.fact.kind == "ask" for claim in stated):
        return stated
    from orchestrator.text.gist import gist  # Its patterns are too slow to compile for `status`.

    known = {gist(fact.text): fact for fact in facts.standing(db, project_id) if fact.is_users}

    def joined(claim: Claim) -> Claim:
        same = known.setdefault(gist(claim.fact.text), claim.fact)
        return replace(claim, fact=replace(claim.fact, id=same.id, text=same.text))

    return [joined(claim) if claim.fact.kind == "ask" else claim for claim in stated]


def promote(db: Database, project_id: str, ids: Iterable[str], sessions_needed: int) -> int:
    """Make a habit of each ask among these facts that has recurred. Returns their number."""
    found = (facts.get(db, project_id, id_) for id_ in set(ids))
    asks = [fact for fact in found if fact and fact.kind == "ask" and fact.state == "pending"]
    recurring = [ask for ask in asks if has_recurred(db, project_id, ask.id, sessions_needed)]
    for ask in recurring:
        facts.save(db, project_id, replace(ask, kind="habit"))
    return len(recurring)
