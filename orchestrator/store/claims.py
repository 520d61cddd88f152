"""Recording that a fact was said, and what saying it again changes."""

import json
import time
from dataclasses import asdict, replace
from typing import cast

from orchestrator.store import conflicts, doubts, facts, objections
from orchestrator.store.conflicts import Conflict
from orchestrator.store.database import Database
from orchestrator.store.facts import SOURCES, Claim, Fact, Mention, Source, State
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.text.personal import is_personal


def record(db: Database, project_id: str, claim: Claim, *, may_raise_trust: bool = True) -> bool:
    """Store a saying of a fact. Returns whether that gave consolidation something new to do."""
    said = _with_sane_time(db, project_id, claim.fact)
    known = facts.get(db, project_id, said.id)
    if known and known.retired_as == "forgotten":
        if not said.trusted or not _is_users_later_word(claim.fact, known):
            return False
        known = None
    known = known if known and known.text else None  # A teammate has withdrawn it.
    is_repetition = known and known.protected and known.state != "retired" and said.said_at > known.learned_at
    is_new_saying = db.execute(
        "INSERT OR IGNORE INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        *(project_id, said.id, claim.turn_key, said.thread_id, said.source, said.said_at),
        json.dumps([asdict(quote) for quote in claim.quotes], ensure_ascii=False),
        bool(is_repetition and said.source == "user" and said.thread_id),
    ).rowcount
    if is_new_saying:
        doubts.add(db, project_id, claim)
    if known is None:
        # Only here, so that the user can take the mark off. One that came by sync was judged at its source.
        is_private = said.private or (
            not said.author and is_personal(f"{said.text} {said.applies_when or ''}")
        )
        facts.save(db, project_id, replace(said, private=is_private))
        return _awaits(said)
    fact = _restated(known, said) if may_raise_trust or said.source == known.source else known
    if is_new_saying and said.trusted:
        fact = replace(fact, used_at=time.time())
    # A branch that was left can be taken up again, with the same turns.
    if (is_new_saying or known.retired_as == "rewound") and _revives(db, project_id, known, said):
        fact = _in_state(fact, "pending")
        if said.source == "user" and (successor := _standing_successor(db, project_id, known)):
            conflicts.add(db, project_id, [Conflict(successor.id, fact.id)])
    facts.save(db, project_id, fact)
    return _awaits(fact) and not _awaits(known)


def record_again(db: Database, project_id: str, mention: Mention) -> None:
    """Store another saying of a known fact. The text is not the speaker's, so its source stays."""
    known, quote = facts.get(db, project_id, mention.fact_id), mention.quote
    if known and known.state != "retired":
        speaker = cast(Source, quote.role)
        said = replace(known, source=speaker, said_at=mention.said_at, thread_id=mention.thread_id)
        record(db, project_id, Claim(said, quote.turn_key, (quote,), mention.doubt), may_raise_trust=False)


def _horizon() -> float:
    """A time past this comes from a clock that ran ahead."""
    return time.time() + DAY_SECONDS


def _with_sane_time(db: Database, project_id: str, said: Fact) -> Fact:
    """Pull times in the future back to now, or such a fact would outrank all that is said until then."""
    at = said.said_at if said.said_at < _horizon() else time.time()
    update = (
        "UPDATE facts SET said_at = ? WHERE project_id = ?"
        " AND state IN ('pending', 'live', 'retired') AND trusted IN (0, 1) AND said_at > ?"  # By the index.
    )
    db.execute(update, at - 1, project_id, _horizon())
    return replace(said, said_at=at)


def _is_users_later_word(said: Fact, retired: Fact) -> bool:
    is_said_just_now = not said.thread_id and not said.author  # By `remember`, or an edit.
    is_later = (retired.retired_at or 0) < said.said_at < _horizon()
    return said.source == "user" and (is_said_just_now or is_later)


def _awaits(fact: Fact) -> bool:
    return fact.state == "pending" and bool(fact.trusted) and fact.kind != "ask"


def _weight(fact: Fact) -> tuple[bool, int]:
    return bool(fact.trusted), -SOURCES.index(fact.source)


def _restated(known: Fact, said: Fact) -> Fact:
    """A weaker saying changes nothing, so an echo cannot make a user's old rule look recent."""
    if _weight(said) < _weight(known) and not (known.source == "teammate" and said.trusted):
        return known
    same_standing = _weight(said) == _weight(known)
    is_now_stated = (said.protected and not known.protected) or (known.kind == "ask" and not said.is_request)
    return replace(
        known,
        source=said.source,
        trusted=said.trusted,
        said_at=max(said.said_at, known.said_at) if same_standing else said.said_at,
        thread_id=known.thread_id if same_standing and said.said_at <= known.said_at else said.thread_id,
        protected=known.protected or said.protected,
        kind=said.kind if is_now_stated else known.kind,
        author=known.author if same_standing else said.author,
        machine=known.machine if same_standing else said.machine,
        native=known.native if said.native == known.native else None,
        symptom=known.symptom or said.symptom,
        applies_when=said.applies_when if is_now_stated else known.applies_when,
        private=known.private or said.private,
        scope=said.scope if known.scope == "project" else known.scope,
        paths=said.paths if said.source == "user" else known.paths or said.paths,
    )


def _revives(db: Database, project_id: str, known: Fact, said: Fact) -> bool:
    if known.state != "retired" or not said.trusted or _weight(said) < _weight(known):
        return False
    if known.retired_as == "superseded":
        successor = facts.get(db, project_id, known.superseded_by or "")
        return successor is None or said.said_at > successor.said_at or _weight(said) > _weight(successor)
    if known.retired_as in ("withdrawn", "rewound"):
        return True
    if known.retired_as == "contradicted":
        return all(said.said_at > each.said_at for each in objections.of_fact(db, project_id, known.id))
    if known.retired_as == "dropped":
        return said.source == "user"
    # The user took it out, so only the user's later word brings it back.
    return _is_users_later_word(said, known)


def _standing_successor(db: Database, project_id: str, retired: Fact) -> Fact | None:
    """The fact that has its place now, directly or through others."""
    passed = {retired.id}
    successor = facts.get(db, project_id, retired.superseded_by or "")
    while successor and successor.state == "retired":
        if successor.id in passed:
            return None
        passed.add(successor.id)
        successor = facts.get(db, project_id, successor.superseded_by or "")
    return successor


def _in_state(fact: Fact, state: State) -> Fact:
    return replace(fact, state=state, retired_as=None, retired_at=None, retired_note=None, superseded_by=None)
