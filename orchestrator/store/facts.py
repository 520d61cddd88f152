"""Facts and their states."""

import hashlib
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Literal, get_args

from orchestrator.store.database import Database
from orchestrator.text.plain import fold, literals
from orchestrator.text.terms import indexed

Kind = Literal["preference", "decision", "pitfall", "procedure", "reference", "ask", "habit"]
Source = Literal["user", "command", "assistant", "teammate", "imported", "output"]  # The most trusted first.
State = Literal["pending", "live", "retired"]
Scope = Literal["project", "global", "reviewed"]  # `global` is a proposal, which ends as `reviewed`.
RetiredAs = Literal[
    "superseded",  # By a later fact.
    "dropped",  # By the consolidating agent.
    "contradicted",  # By later words.
    "withdrawn",  # By the teammate who shared it.
    "deleted",  # This and the rest, by the user.
    "rejected",
    "rewound",
    "rolled_back",
    "forgotten",
]
SOURCES: tuple[Source, ...] = get_args(Source)
# What the evidence check asks of a proposed fact.
MIN_QUOTE_CHARACTERS = 12
MAX_FACT_CHARACTERS = 1000
MAX_PREDECESSORS = 3  # Of the user's facts, for one successor.
LAPSE_SECONDS = 90 * 86_400  # For an ask that is not heard again.
# An ask stays pending, and is consolidated only as a habit.
AWAITS_CONSOLIDATION = "state = 'pending' AND trusted = 1 AND kind != 'ask'"


def fact_id(text: str) -> str:
    """A hash of the text, blind to case but in commands and URLs: `git branch -d` is not `git branch -D`."""
    cased = [" ".join(literal.split()) for literal in literals(text) if literal != literal.lower()]
    normalized = "\0".join([fold(text).rstrip(".。! "), *cased])
    return hashlib.sha256(normalized.encode()).hexdigest()[:12]  # Eight would collide within 100,000 facts.


@dataclass(slots=True)  # Treat it as frozen; enforcing that is slow for thousands of rows.
class Fact:
    id: str
    kind: Kind
    text: str
    source: Source
    said_at: float
    protected: bool = False
    trusted: bool = True
    thread_id: str = ""
    symptom: str | None = None
    scope: Scope = "project"
    state: State = "pending"
    retired_as: RetiredAs | None = None
    retired_at: float | None = None
    retired_note: str | None = None
    superseded_by: str | None = None
    learned_at: float = field(default_factory=time.time)
    used_at: float = field(default_factory=time.time)  # When it was last learned, restated or looked up.
    paths: str | None = None
    author: str | None = None  # Set, with the machine, for a fact that came by sync.
    machine: str | None = None
    native: str | None = None  # The host from whose own store it came.
    applies_when: str | None = None  # As `text.triggers` describes it; None is always.
    private: bool = False  # It is about this person or this machine.
    pinned: bool = False  # Every session is told it first.

    @property
    def is_users(self) -> bool:
        return self.source == "user"

    @property
    def is_teammates(self) -> bool:
        """Whether someone else said it. Even once it is approved, it is no instruction of this user's."""
        return self.source == "teammate"

    @property
    def is_guarded(self) -> bool:
        """Whether only the user's word may take it out of memory."""
        return self.is_users or bool(self.pinned)

    @property
    def is_request(self) -> bool:
        """Whether the user only asked for it, once or often, and never made it a rule."""
        return self.kind in ("ask", "habit")

    def has_lapsed(self, now: float) -> bool:
        return self.kind == "ask" and now - self.said_at > LAPSE_SECONDS

    def can_overrule(self, other: "Fact") -> bool:
        """Whether it has the standing to take the place of a fact from the user."""
        is_later_word = self.is_users and self.said_at > other.said_at
        return is_later_word and self.kind != "ask" and (other.is_request or not self.is_request)


@dataclass(frozen=True)
class Quote:
    text: str
    role: str
    turn_key: int


@dataclass(frozen=True)
class Doubt:
    """What the evidence check had against a fact. Only a loosely related one is trusted."""

    cause: Literal["from_outside", "unrelated_to_quote", "loosely_related"]
    span: str  # What came from outside, or else the user's quote.
    first_seen_in: Literal["output", "attached"] | None = None


@dataclass(frozen=True)
class Claim:
    """One saying of a fact, with its evidence."""

    fact: Fact
    turn_key: int
    quotes: tuple[Quote, ...] = ()
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Mention:
    """Words that say a known fact again, or take it back."""

    fact_id: str
    thread_id: str
    said_at: float
    quote: Quote
    doubt: Doubt | None = None


@dataclass(frozen=True)
class Retirement:
    how: RetiredAs
    successor: str | None = None
    note: str | None = None


_NAMES = [column.name for column in fields(Fact)]
COLUMNS = ", ".join(_NAMES)


def _select(db: Database, project_id: str, condition: str, *values: object) -> Iterator[Fact]:
    query = f"SELECT {COLUMNS} FROM facts WHERE project_id = ? AND {condition}"
    return (Fact(*row) for row in db.execute(query, project_id, *values).fetchall())


def get(db: Database, project_id: str, id_: str) -> Fact | None:
    return next(_select(db, project_id, "id = ?", id_), None)


def live(db: Database, project_id: str) -> dict[str, Fact]:
    return {fact.id: fact for fact in _select(db, project_id, "state = 'live'")}


def pending(db: Database, project_id: str, limit: int = -1) -> list[Fact]:
    """The trusted facts that await consolidation, oldest first."""
    return list(_select(db, project_id, f"{AWAITS_CONSOLIDATION} ORDER BY said_at, seq LIMIT ?", limit))


def standing(db: Database, project_id: str) -> list[Fact]:
    """The trusted facts and asks that have not been retired."""
    return list(_select(db, project_id, "state IN ('pending', 'live') AND trusted = 1"))


def asks(db: Database, project_id: str) -> list[Fact]:
    """Those that have not lapsed, newest first."""
    condition = "state = 'pending' AND trusted = 1 AND kind = 'ask' AND said_at >= ? ORDER BY said_at DESC"
    return list(_select(db, project_id, condition, time.time() - LAPSE_SECONDS))


def every(db: Database, project_id: str) -> list[Fact]:
    return list(_select(db, project_id, "1"))


def starting_with(db: Database, project_id: str, prefix: str) -> list[Fact]:
    return list(_select(db, project_id, "id >= ? AND id < ? LIMIT 20", prefix, prefix + "g"))


def superseded_by(db: Database, project_id: str, id_: str) -> list[Fact]:
    return list(_select(db, project_id, "superseded_by = ?", id_))


def fresh_from_user(db: Database, project_id: str, limit: int) -> list[Fact]:
    """The user's own facts that await consolidation, newest first."""
    condition = f"{AWAITS_CONSOLIDATION} AND source = 'user' ORDER BY said_at DESC, seq DESC LIMIT ?"
    return list(_select(db, project_id, condition, limit))


def from_teammates(db: Database, project_id: str) -> list[Fact]:
    return list(
        _select(db, project_id, "state IN ('pending', 'live') AND trusted = 1 AND source = 'teammate'")
    )


def lately_withdrawn(db: Database, project_id: str, limit: int) -> list[Fact]:
    """Retired facts that a session may have been told, latest first. One that was dropped is still true."""
    condition = "state = 'retired' AND trusted = 1 AND kind != 'ask' AND retired_as != 'dropped'"
    return list(_select(db, project_id, f"{condition} ORDER BY retired_at DESC LIMIT ?", limit))


def naming_paths(db: Database, project_id: str) -> list[Fact]:
    return [
        fact
        for fact in _select(db, project_id, "paths IS NOT NULL")
        if fact.trusted and fact.state != "retired" and fact.kind != "ask"
    ]


def awaiting_review(db: Database, project_id: str) -> list[Fact]:
    proposed = [
        fact
        for fact in _select(db, project_id, "scope = 'global'")
        if fact.trusted and fact.state != "retired"
    ]
    return [*_select(db, project_id, "state = 'pending' AND trusted = 0"), *proposed]


def said_for_all_projects(db: Database) -> list[tuple[str, Fact]]:
    """The user's facts that await a verdict on whether they are global, each with its project's id."""
    query = (
        f"SELECT project_id, {COLUMNS} FROM facts INDEXED BY facts_proposed_as_global"
        " WHERE scope = 'global' AND source = 'user' AND trusted AND state != 'retired' AND id NOT IN"
        " (SELECT id FROM facts WHERE project_id = 'global' AND trusted AND state != 'retired')"
    )
    return [(project_id, Fact(*row)) for project_id, *row in db.execute(query)]


def close_proposal(db: Database, id_: str) -> None:
    """One verdict serves every project in which the fact was proposed as global."""
    db.execute("UPDATE facts SET scope = 'reviewed' WHERE scope = 'global' AND id = ?", id_)


def note_use(db: Database, project_id: str, ids: Iterable[str]) -> None:
    if not db.is_read_only:
        db.execute_many(
            "UPDATE facts SET used_at = ? WHERE project_id = ? AND id = ?",
            ((time.time(), project_id, id_) for id_ in ids),
        )


def count_users_predecessors(db: Database, project_id: str) -> dict[str, int]:
    """For each fact that has superseded facts from the user, how many."""
    query = (
        "SELECT superseded_by, count(*) FROM facts WHERE project_id = ? AND state = 'retired'"
        " AND source = 'user' AND superseded_by IS NOT NULL GROUP BY superseded_by"
    )
    return {row[0]: row[1] for row in db.execute(query, project_id)}


def count(db: Database, project_id: str, state: State, *, trusted: bool = True) -> int:
    query = "SELECT count(*) FROM facts WHERE project_id = ? AND state = ? AND trusted = ? AND kind != 'ask'"
    return int(db.value(query, project_id, state, trusted))


def save(db: Database, project_id: str, fact: Fact) -> None:
    updates = ", ".join(f"{name} = excluded.{name}" for name in _NAMES)
    seq = db.value(
        f"INSERT INTO facts (project_id, {COLUMNS}) VALUES (?{', ?' * len(_NAMES)})"
        f" ON CONFLICT (project_id, id) DO UPDATE SET {updates} RETURNING seq",
        project_id,
        *(getattr(fact, name) for name in _NAMES),
    )
    topic = (fact.applies_when or "").partition("topic:")[2]
    db.execute(
        "INSERT OR REPLACE INTO fact_index (rowid, terms) VALUES (?, ?)",
        seq,
        indexed(f"{fact.text} {fact.symptom or ''} {topic}"),
    )


def claim_as(db: Database, project_id: str, own: Fact) -> None:
    """Make a fact the user's own and no teammate's, since their other machine holds it."""
    update = (
        "UPDATE facts SET source = ?, author = ?, machine = ?, trusted = 1 WHERE project_id = ? AND id = ?"
    )
    db.execute(update, own.source, own.author, own.machine, project_id, own.id)


def set_private(db: Database, project_id: str, id_: str, *, private: bool) -> None:
    db.execute("UPDATE facts SET private = ? WHERE project_id = ? AND id = ?", private, project_id, id_)


def make_live(db: Database, project_id: str, ids: Iterable[str]) -> None:
    db.execute_many(
        "UPDATE facts SET state = 'live', trusted = 1, retired_as = NULL, retired_at = NULL,"
        " retired_note = NULL, superseded_by = NULL WHERE project_id = ? AND id = ?",
        ((project_id, id_) for id_ in ids),
    )


def make_pending(db: Database, project_id: str, ids: Iterable[str]) -> None:
    db.execute_many(
        "UPDATE facts SET state = 'pending', retired_as = NULL, retired_at = NULL,"
        " retired_note = NULL, superseded_by = NULL WHERE project_id = ? AND id = ?",
        ((project_id, id_) for id_ in ids),
    )


def retire(db: Database, project_id: str, retirements: Mapping[str, Retirement]) -> None:
    db.execute_many(
        "UPDATE facts SET state = 'retired', retired_as = ?, retired_at = ?, retired_note = ?,"
        " superseded_by = ? WHERE project_id = ? AND id = ?",
        (
            (end.how, time.time(), end.note, end.successor, project_id, id_)
            for id_, end in retirements.items()
        ),
    )
