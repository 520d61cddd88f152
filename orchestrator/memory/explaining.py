"""The evidence behind a fact, as `why` gives it."""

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


def explain(memory: ProjectMemory, fact: Fact) -> Explanation:
    evidence = receipts.of_fact(memory.db, memory.project.id, fact.id)
    return {
        **hit(fact, memory.project.id),
        "protected": bool(fact.protected),
        "symptom": fact.symptom,
        "author": fact.author,
        "machine": fact.machine,
        "times_said": len(evidence),
        "receipts": [
            {
                "speaker": each.source,
                "tool": each.host,
                "session": each.thread_id or None,
                "date": iso_time(each.said_at),
                "quotes": [{"text": quote.text, "role": quote.role} for quote in each.quotes],
            }
            for each in evidence
        ],
        "superseded": [
            {"id": old.id, "text": old.text}
            for old in facts.superseded_by(memory.db, memory.project.id, fact.id)
        ],
        "superseded_by": fact.superseded_by,
        "retired_because": fact.retired_note,
        **_particulars(memory, fact, evidence),
    }


def _particulars(memory: ProjectMemory, fact: Fact, evidence: list[receipts.Receipt]) -> _Particulars:
    found: _Particulars = {}
    if doubt := doubts.of_fact(memory.db, memory.project.id, fact.id):
        found["doubt"] = _doubt_report(doubt)
    if fact.applies_when:
        found["when"] = fact.applies_when
    if check := checks.of_fact(memory.db, memory.project.id, fact.id):
        found["check"] = check
    if fact.private:
        found["private"] = True
    if fact.pinned:
        found["pinned"] = True
    if edits := fact_edits.of_fact(memory.db, memory.project.id, fact.id):
        found["edits"] = [
            EditReport(
                revision=each.number, date=iso_time(each.made_at), change=in_words(each.name, each.now)
            )
            for each in edits
        ]
    if fact.is_request:
        found["sessions"] = habits.count_sessions(memory.db, evidence)
    if against := objections.of_fact(memory.db, memory.project.id, fact.id):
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
