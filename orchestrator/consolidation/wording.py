"""What an entry may say: its fact's own words, unless it is a merge that code can check."""

from collections.abc import Mapping

from orchestrator.consolidation.mends import Mends
from orchestrator.memory.book import SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.store.facts import Fact
from orchestrator.text.clauses import contradicts
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import NOT, gist, restates
from orchestrator.text.plain import holds_literal, literals

MAX_BLENDED = 5  # Facts that are not the user's, in one entry with new words.


def mend(book: Book, before: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
    """Leave each fact in one entry of the handbook or a topic, in words that it bears out."""
    old_company = {id_: placed.entry.ids for placed in before.placed() for id_ in placed.entry.ids}
    seen: set[str] = set()

    def checked(entry: Entry) -> list[Entry]:
        cited = [facts[id_] for id_ in entry.ids if id_ not in seen]
        seen.update(entry.ids)
        entries = _entries(entry.text, cited)
        if len(entries) > 1:
            mends.add("merge_undone", [fact.id for fact in cited])
        elif entries and entry.text not in ("", entries[0].text):
            mends.add("wording_restored", entries[0].ids)
        for each in entries:
            if len(each.ids) > 1 and (latest := _latest_from_user([facts[id_] for id_ in each.ids])):
                known = old_company.get(latest.id, ())
                mends.merge([id_ for id_ in each.ids if id_ not in known], latest.id)
        return entries

    for path in sorted(book.pages.keys() - {SUMMARY}):  # The handbook first, so that it wins.
        book.pages[path].replace_entries(checked)


def _entries(text: str, cited: list[Fact]) -> list[Entry]:
    """The entry that these facts may share, or else as few entries as keep all their words."""
    may_blend = len(cited) > 1 and not any(fact.is_guarded for fact in cited)
    if may_blend and is_fair_blend(text, [fact.text for fact in cited]):
        return [Entry(text, tuple(fact.id for fact in cited))]
    entries = []
    while cited:
        first = _latest_from_user(cited) or cited[0]
        ids = tuple(fact.id for fact in cited if fact is first or _may_join(first, fact))
        entries.append(Entry(first.text, ids))
        cited = [fact for fact in cited if fact.id not in ids]
    return entries


def _may_join(first: Fact, other: Fact) -> bool:
    """A habit stands alone: in one entry with a rule, either would pass for the other."""
    return not first.is_request and not other.is_request and restates(first.text, other.text)


def _latest_from_user(cited: list[Fact]) -> Fact | None:
    return max(
        (fact for fact in cited if fact.is_users), key=lambda fact: (fact.said_at, fact.id), default=None
    )


def is_fair_blend(text: str, originals: list[str]) -> bool:
    """Whether a text is made of the words of these others, keeps half of each, and negates what they do."""
    whole = "\n".join(originals)
    if len(originals) > MAX_BLENDED or len(text) > 2 * len(whole) or not content_words(text):
        return False
    words, tokens = content_words(text), set(gist(text))
    return (
        words <= content_words(whole)
        and tokens <= set(gist(whole))
        and (NOT in tokens) == (NOT in gist(whole))
        and all(holds_literal(whole, literal) for literal in literals(text))
        and all(2 * len(content_words(each) & words) >= len(content_words(each)) for each in originals)
        and not any(contradicts(text, each) for each in originals)
    )
