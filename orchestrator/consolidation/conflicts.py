"""Finding the pairs of facts that both stay, and that the user should choose between."""

from collections.abc import Iterator, Mapping

from orchestrator.store.conflicts import Conflict
from orchestrator.store.facts import Fact, Retirement
from orchestrator.text.clauses import contradicts
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import is_about

_COMPARED_IN_BATCH = 3


def among(
    staying: Mapping[str, Fact],
    listed: Mapping[str, Retirement],
    new: list[Fact],
    related: Mapping[str, list[Fact]],
) -> list[Conflict]:
    """Where the agent took a fact to replace one of the user's, or one of the user's negates another."""
    pairs = [
        (fact, successor)
        for id_, retirement in listed.items()
        if (fact := staying.get(id_))
        and fact.is_guarded
        and (successor := staying.get(retirement.successor or ""))
    ]
    pairs += [
        (older, newer)
        for older, newer in neighbours(new, related)
        if older.id in staying and newer.id in staying and contradicts(newer.text, older.text)
    ]
    in_order = (sorted(pair, key=lambda fact: fact.said_at) for pair in pairs)
    return sorted({Conflict(older.id, newer.id) for older, newer in in_order if older.id != newer.id})


def neighbours(new: list[Fact], related: Mapping[str, list[Fact]]) -> Iterator[tuple[Fact, Fact]]:
    """The pairs of the user's facts, one of them new, that share a subject. The older comes first."""
    from_user = [fact for fact in new if fact.is_users]
    for at, fact in enumerate(from_user):
        for other in (*_closest(fact, from_user[:at]), *related.get(fact.id, ())):
            older, newer = sorted((other, fact), key=lambda each: each.said_at)
            if other.is_users and (is_about(newer.text, older.text) or is_about(older.text, newer.text)):
                yield older, newer


def _closest(fact: Fact, others: list[Fact]) -> list[Fact]:
    words = content_words(fact.text)

    def closeness(other: Fact) -> tuple[int, int]:
        theirs = content_words(other.text)
        return len(words & theirs), -len(theirs)

    return sorted(others, key=closeness)[-_COMPARED_IN_BATCH:]
