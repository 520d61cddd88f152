"""Finding the pairs of facts that both stay, and that the user should choose between."""

from collections.abc import Iterator, Mapping

from orchestrator.consolidation.retirements import is_about
from orchestrator.store.conflicts import Conflict
from orchestrator.store.facts import Fact, Retirement
from orchestrator.text.clauses import contradicts
from orchestrator.text.content_words import content_words


def among(
    staying: Mapping[str, Fact],
    listed: Mapping[str, Retirement],
    new: list[Fact],
    related: Mapping[str, list[Fact]],
) -> list[Conflict]:
    """Where the agent took a fact to replace one of the user's, or one of the user's negates another."""
    pairs = [
        (staying[id_], staying[retirement.successor])
        for id_, retirement in listed.items()
        if id_ in staying and staying[id_].is_users and retirement.successor in staying
    ]
    pairs += [
        (older, newer)
        for older, newer in neighbours(new, related)
        if older.id in staying and newer.id in staying and contradicts(newer.text, older.text)
    ]
    in_order = (sorted(pair, key=lambda fact: fact.said_at) for pair in pairs)
    return sorted({Conflict(older.id, newer.id) for older, newer in in_order if older.id != newer.id})


def neighbours(new: list[Fact], related: Mapping[str, list[Fact]]) -> Iterator[tuple[Fact, Fact]]:
    """The pairs of the user's facts, one of them new, of which the second could supersede the first."""
    from_user = [fact for fact in new if fact.is_users]
    for at, fact in enumerate(from_user):
        words = content_words(fact.text)
        close = [other for other in from_user[:at] if words & content_words(other.text)]
        for other in (*close, *related.get(fact.id, ())):
            older, newer = sorted((other, fact), key=lambda each: each.said_at)
            if other.is_users and is_about(newer.text, older.text):
                yield older, newer
