"""The evidence behind a fact, as `why` gives it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TypedDict

from orchestrator.hook.check_shape import Flags
from orchestrator.memory.lookup import Hit, hit
from orchestrator.memory.root import ProjectMemory
from orchestrator.memory.traits import in_words
from orchestrator.store import checks, doubts, fact_edits, facts, habits, objections, receipts
from orchestrator.store.facts import Doubt, Fact
from orchestrator.text.plain import iso_time, one_line


class QuoteReport(TypedDict):
    text: str
    role: str


class ReceiptReport(TypedDict):
    speaker: str
    tool: str | None
    session: str | None
    date: str
    quotes: list[QuoteReport]


class EarlierWording(TypedDict):
    id: str
    text: str


class DoubtReport(TypedDict):
    """Why a fact is held back, or is told to sessions with its quote."""

    cause: str
    span: str
    first_seen_in: str | None
    message: str


class ObjectionReport(TypedDict):
    """Later words that were taken to contradict a fact."""

    speaker: str
    session: str
    date: str
    quote: str


class EditReport(TypedDict):
    revision: int
    date: str
    change: str


class _Particulars(TypedDict, total=False):
    """Fields that a fact has only if they say something."""

    doubt: DoubtReport
    when: str
    check: Flags
    private: bool
    pinned: bool
    edits: list[EditReport]
    sessions: int  # For an ask or a habit.
    objections: list[ObjectionReport]


class Explanation(Hit, _Particulars):
    """A fact with its evidence, as `why --json` prints it."""

    protected: bool
    symptom: str | None
    author: str | None
    machine: str | None
    times_said: int
    receipts: list[ReceiptReport]
    superseded: list[EarlierWording]
    superseded_by: str | None
    retired_because: str | None


@dataclass
class _Records:
    """What the database holds about one fact."""

    evidence: list[receipts.Receipt] = field(default_factory=list)
    superseded: list[Fact] = field(default_factory=list)
    edits: list[fact_edits.FactEdit] = field(default_factory=list)
    against: list[objections.Objection] = field(default_factory=list)
    doubt: Doubt | None = None
    check: Flags | None = None
    sessions: int = 0


def explain(memory: ProjectMemory, fact: Fact) -> Explanation:
    key = (memory.db, memory.project.id, fact.id)
    evidence = receipts.of_fact(*key)
    records = _Records(
        evidence=evidence,
        superseded=facts.superseded_by(*key),
        edits=fact_edits.of_fact(*key),
        against=objections.of_fact(*key),
        doubt=doubts.of_fact(*key),
        check=checks.of_fact(*key),
        sessions=habits.count_sessions(memory.db, evidence) if fact.is_request else 0,
    )
    return _explanation(fact, memory.project.id, records)


def explain_all(memory: ProjectMemory) -> dict[str, Explanation]:
    """What `explain` gives for every fact, by its id, without a query for each."""
    key = (memory.db, memory.project.id)
    every = facts.every(*key)
    records: dict[str, _Records] = defaultdict(_Records)
    for receipt in receipts.of_project(*key):
        records[receipt.fact_id].evidence.append(receipt)
    for fact in every:
        if fact.superseded_by:
            records[fact.superseded_by].superseded.append(fact)
    for edit in fact_edits.of_project(*key):
        records[edit.fact_id].edits.append(edit)
    for objection in objections.of_project(*key):
        records[objection.fact_id].against.append(objection)
    for id_, doubt in doubts.of_project(*key).items():
        records[id_].doubt = doubt
    for id_, check in checks.of_project(*key).items():
        records[id_].check = check
    for id_, sessions in habits.sessions_by_fact(*key).items():
        records[id_].sessions = sessions
    return {fact.id: _explanation(fact, memory.project.id, records[fact.id]) for fact in every}


def _explanation(fact: Fact, project_id: str, records: _Records) -> Explanation:
    return {
        **hit(fact, project_id),
        "protected": bool(fact.protected),
        "symptom": fact.symptom,
        "author": fact.author,
        "machine": fact.machine,
        "times_said": len(records.evidence),
        "receipts": [
            {
                "speaker": each.source,
                "tool": each.host,
                "session": each.thread_id or None,
                "date": iso_time(each.said_at),
                "quotes": [{"text": quote.text, "role": quote.role} for quote in each.quotes],
            }
            for each in records.evidence
        ],
        "superseded": [{"id": old.id, "text": old.text} for old in records.superseded],
        "superseded_by": fact.superseded_by,
        "retired_because": fact.retired_note,
        **_particulars(fact, records),
    }


def _particulars(fact: Fact, records: _Records) -> _Particulars:
    found: _Particulars = {}
    if doubt := records.doubt:
        found["doubt"] = _doubt_report(doubt)
    if fact.applies_when:
        found["when"] = fact.applies_when
    if check := records.check:
        found["check"] = check
    if fact.private:
        found["private"] = True
    if fact.pinned:
        found["pinned"] = True
    if edits := records.edits:
        found["edits"] = [
            EditReport(
                revision=each.number, date=iso_time(each.made_at), change=in_words(each.name, each.now)
            )
            for each in edits
        ]
    if fact.is_request:
        found["sessions"] = records.sessions
    if against := records.against:
        found["objections"] = [
            ObjectionReport(
                speaker=each.speaker, session=each.thread_id, date=iso_time(each.said_at), quote=each.quote
            )
            for each in against
        ]
    return found


def _doubt_report(doubt: Doubt) -> DoubtReport:
    span = f'"{one_line(doubt.span)}"' if doubt.span else "[forgotten]"
    origin = "attached text" if doubt.first_seen_in == "attached" else "a tool's output"
    message = {
        "from_outside": f"held back: {span} first stood in {origin}, and you never typed it",
        "unrelated_to_quote": f"held back: it is unrelated to its quote, {span}",
        "loosely_related": f"only loosely related to its quote, so sessions get that too: {span}",
    }[doubt.cause]
    return DoubtReport(cause=doubt.cause, span=doubt.span, first_seen_in=doubt.first_seen_in, message=message)
