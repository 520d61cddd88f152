"""Which of the retirements in retired.md hold."""

import re
from collections import defaultdict
from collections.abc import Mapping

from orchestrator.consolidation.mends import Mends
from orchestrator.memory.book import Book
from orchestrator.memory.pages import with_plain_citations
from orchestrator.memory.succession import may_supersede
from orchestrator.store.facts import MAX_PREDECESSORS, Fact, Retirement
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import gist, is_about
from orchestrator.text.plain import CITATION, clean, one_line, shorten
from orchestrator.text.redaction import redact

_VERDICT = re.compile(r"\b(superseded|dropped)\b", re.I)
_ALWAYS_ALLOWED_DROPS = 3
_DROPPED_SHARE = 1 / 5


def parse(text: str, mends: Mends) -> dict[str, Retirement]:
    """The retirements that retired.md asks for, by the id of the fact."""
    found: dict[str, Retirement] = {}
    for line in with_plain_citations(clean(text)).split("\n"):
        if not (verdict := _VERDICT.search(line)):
            mends.add("retirement_void", CITATION.findall(line))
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
    predecessors: Mapping[str, int],
    loose_quotes: Mapping[str, str],
    before: Book,
    mends: Mends,
) -> dict[str, Retirement]:
    """The proposed retirements that hold. The others are noted in `mends`.

    `predecessors` has the number of the user's facts that each fact superseded in earlier runs.
    """
    retired = _with_near_duplicates(proposed, facts, before)

    def void(mend: str, ids: list[str]) -> None:
        mends.add(mend, ids)
        for id_ in ids:
            del retired[id_]

    refused = [id_ for id_, end in retired.items() if not _allowed(id_, end, facts, loose_quotes)]
    void("retirement_void", refused)
    void("retirement_void", _too_many_for_one(retired, facts, predecessors))
    void("retirement_void", [id_ for id_ in retired if _leads_nowhere(id_, retired)])
    void("mass_drop_void", _excessive_drops(retired, facts, before))
    return retired


def _with_near_duplicates(
    proposed: Mapping[str, Retirement], facts: Mapping[str, Fact], before: Book
) -> dict[str, Retirement]:
    """A reversed rule takes its other wordings along, or its entry would go on in one of those."""
    found = dict(proposed)
    for placed in before.placed():
        asked = [id_ for id_ in placed.entry.ids if id_ in proposed and id_ in facts and facts[id_].is_users]
        if asked and proposed[asked[0]].successor not in placed.entry.ids:
            said = gist(facts[asked[0]].text)
            twins = (id_ for id_ in placed.entry.ids if id_ in facts and gist(facts[id_].text) == said)
            found = dict.fromkeys(twins, proposed[asked[0]]) | found
    return found


def _allowed(
    id_: str, retirement: Retirement, facts: Mapping[str, Fact], loose_quotes: Mapping[str, str]
) -> bool:
    if (fact := facts.get(id_)) is None:
        return False
    if retirement.how == "dropped":
        return not fact.is_guarded
    if (successor := facts.get(retirement.successor or "")) is None:
        return False
    return not fact.is_guarded or may_supersede(successor, fact, loose_quotes.get(successor.id))


def _too_many_for_one(
    retired: Mapping[str, Retirement], facts: Mapping[str, Fact], predecessors: Mapping[str, int]
) -> list[str]:
    """The user's facts beyond the closest three of each successor. Wordings of one rule count once."""
    taken: dict[str, list[Fact]] = defaultdict(list)
    for id_, retirement in retired.items():
        if retirement.successor and facts[id_].is_guarded:
            taken[retirement.successor].append(facts[id_])
    excess = []
    for successor, old in taken.items():
        words = content_words(facts[successor].text)
        old.sort(key=lambda fact: (len(content_words(fact.text) - words), -fact.said_at))
        room = max(0, MAX_PREDECESSORS - predecessors.get(successor, 0))
        closest = list(dict.fromkeys(gist(fact.text) for fact in old))[:room]
        excess += [fact.id for fact in old if gist(fact.text) not in closest]
    return excess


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


def _excessive_drops(retired: Mapping[str, Retirement], facts: Mapping[str, Fact], before: Book) -> list[str]:
    """All dropped facts of the old pages if they are too many to believe, and otherwise none.

    To be superseded by a fact about something else is to be dropped.
    """
    dropped = {
        id_
        for id_, retirement in retired.items()
        if not (retirement.successor and is_about(facts[retirement.successor].text, facts[id_].text))
    }
    entries = [placed.entry for placed in before.placed()]
    lost = sum(
        not dropped.isdisjoint(entry.ids) and all(id_ in retired for id_ in entry.ids) for entry in entries
    )
    if lost > _ALWAYS_ALLOWED_DROPS and lost > len(entries) * _DROPPED_SHARE:
        return sorted(dropped & before.filed_ids())
    return []
