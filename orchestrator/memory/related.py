"""Finding the facts that are about the same thing as a text, wherever in memory they stand."""

import math
from collections import Counter

from orchestrator.memory.root import ProjectMemory
from orchestrator.store import search
from orchestrator.store.facts import Fact, fact_id
from orchestrator.text.content_words import content_words
from orchestrator.text.terms import asked

_MAX_TERMS = 40
_FACTS_PER_TERM = 100  # The newest. A rarer word reaches every fact, however old.
_CANDIDATES_PER_PLACE = 4
_SHORTEST_PREFIX = 4


def closest(memory: ProjectMemory, text: str, limit: int, *, only_live: bool = False) -> list[Fact]:
    """The trusted, unretired facts of this memory that share content words with a text, closest first.

    A rare word counts for more than a common one. The text's own fact is left out.
    """
    weights: dict[str, float] = {}
    scores: Counter[int] = Counter()
    for term in [term for term in asked(text) if content_words(term)][:_MAX_TERMS]:
        rows = search.newest_rows(
            memory.db, memory.project.id, _any_form(term), _FACTS_PER_TERM, only_live=only_live
        )
        weight = math.log(1 + _FACTS_PER_TERM / max(len(rows), 1))
        weights |= dict.fromkeys(content_words(term), weight)
        scores.update(dict.fromkeys(rows, weight))
    words, own_id = content_words(text), fact_id(text)

    def closeness(fact: Fact) -> tuple[float, float]:
        theirs = content_words(fact.text)
        return sum(weights.get(word, 1) for word in words & theirs) / len(
            words | theirs
        ) ** 0.25, fact.said_at

    best = [row for row, _ in scores.most_common((limit + 1) * _CANDIDATES_PER_PLACE)]
    found = [
        fact
        for fact in search.facts_in_rows(memory.db, best)
        if fact.id != own_id and words & content_words(fact.text)
    ]
    return sorted(found, key=closeness, reverse=True)[:limit]


def _any_form(term: str) -> str:
    """An expression for the index, which stems only English. Other endings are left open."""
    stem = min(content_words(term))
    is_prefix = term.startswith(stem) and len(stem) >= _SHORTEST_PREFIX
    return f'"{term}" OR "{stem}"*' if is_prefix else f'"{term}"'
