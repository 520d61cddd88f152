"""Which of the retirements in retired.md hold."""

import re
from collections.abc import Container, Mapping

from orchestrator.consolidation.mends import Mends
from orchestrator.memory.book import Book
from orchestrator.memory.pages import with_plain_citations
from orchestrator.store.facts import Fact, Retirement
from orchestrator.text.plain import CITATION, clean, one_line, shorten
from orchestrator.text.redaction import redact

_VERDICT = re.compile(r"\b(superseded|dropped)\b", re.I)
_ALWAYS_ALLOWED_DROPS = 3
_DROPPED_SHARE = 1 / 5


def parse(text: str) -> dict[str, Retirement]:
    """The retirements that retired.md asks for, by the id of the fact."""
    found: dict[str, Retirement] = {}
    for line in with_plain_citations(clean(text)).split("\n"):
        if not (verdict := _VERDICT.search(line)):
            continue
        rest = line[verdict.end() :]
        if verdict[1].lower() == "dropped":
            retirement = Retirement("dropped", note=shorten(redact(one_line(rest.lstrip(": "))), 200))
        else:
            retirement = Retirement("superseded", next(iter(CITATION.findall(rest)), None))
        found |= dict.fromkeys(CITATION.findall(line[: verdict.start()]), retirement)
    return found


def valid(
    proposed: Mapping[str, Retirement],
    facts: Mapping[str, Fact],
    successors: Container[str],
    before: Book,
    mends: Mends,
) -> dict[str, Retirement]:
    """The proposed retirements that hold. The others are noted in `mends`."""
    retired = {id_: retirement for id_, retirement in proposed.items() if id_ in facts}

    def void(mend: str, ids: list[str]) -> None:
        mends.add(mend, ids)
        for id_ in ids:
            del retired[id_]

    void(
        "retirement_void",
        [id_ for id_, retirement in retired.items() if not _allowed(facts[id_], retirement, facts)],
    )
    void("retirement_void", [id_ for id_ in retired if id_ in successors and retired[id_].how == "dropped"])
    void("retirement_void", [id_ for id_ in retired if _leads_nowhere(id_, retired)])
    void("mass_drop_void", _excessive_drops(retired, before))
    return retired


def _allowed(fact: Fact, retirement: Retirement, facts: Mapping[str, Fact]) -> bool:
    if retirement.how == "dropped":
        return not fact.protected
    successor = facts.get(retirement.successor or "")
    if successor is None:
        return False
    return fact.source != "user" or (successor.source == "user" and successor.said_at > fact.said_at)


def _leads_nowhere(id_: str, retired: Mapping[str, Retirement]) -> bool:
    """Whether its successor is dropped, or it is part of a circle. Voiding these leaves every chain sound."""
    successor = retired[id_].successor
    if successor and successor in retired and retired[successor].how == "dropped":
        return True
    passed = set()
    while successor is not None and successor in retired and successor not in passed:
        passed.add(successor)
        successor = retired[successor].successor
    return id_ in passed


def _excessive_drops(retired: Mapping[str, Retirement], before: Book) -> list[str]:
    """All dropped facts of the old pages if they are too many to believe, and otherwise none."""
    dropped = {id_ for id_, retirement in retired.items() if retirement.how == "dropped"}
    entries = [placed.entry for placed in before.placed()]
    lost = sum(
        not dropped.isdisjoint(entry.ids) and all(id_ in retired for id_ in entry.ids) for entry in entries
    )
    if lost > _ALWAYS_ALLOWED_DROPS and lost > len(entries) * _DROPPED_SHARE:
        return sorted(dropped & before.filed_ids())
    return []
