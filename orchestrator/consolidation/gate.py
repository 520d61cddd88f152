"""The gate between what an agent wrote and what goes live: fail the run, or mend it.

These functions are pure: they touch neither the disk nor the database.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from copy import deepcopy
from dataclasses import dataclass

from orchestrator.consolidation import retirements, uncited
from orchestrator.consolidation.mends import Mends
from orchestrator.consolidation.workspace import RETIRED, AgentOutput
from orchestrator.errors import JobError
from orchestrator.memory import layout
from orchestrator.memory.book import HANDBOOK, SUMMARY, Book
from orchestrator.memory.pages import Entry
from orchestrator.store.facts import Fact, Retirement
from orchestrator.store.revisions import Files
from orchestrator.text.plain import CITATION, fold, holds_literal, literals
from orchestrator.text.redaction import redact


@dataclass(frozen=True)
class Draft:
    """What an agent wrote, beside what it started from."""

    book: Book
    before: Book
    has_memory_md: bool
    facts: Mapping[str, Fact]  # The live ones and the new ones.
    new_ids: list[str]
    listed: Container[str]  # The facts that the agent wants retired.
    retired: dict[str, Retirement]  # Those of them that may be.
    mends: Mends


@dataclass(frozen=True)
class Verdict:
    """What may go live. Every fact of the draft is either cited or retired."""

    files: Files
    filed: list[str]  # The new facts that become live.
    retired: dict[str, Retirement]
    mends: Mends


def parse(
    output: AgentOutput,
    head: Files,
    live: Mapping[str, Fact],
    new: list[Fact],
    successors: Container[str] = (),
) -> Draft:
    """Read an agent's output. `successors` took the place of a protected fact in an earlier run."""
    facts = {**live, **{fact.id: fact for fact in new}}
    mends = Mends()
    mends.add("file_not_published", output.strays)
    written = dict(output.files)
    listed = retirements.parse(written.pop(RETIRED, ""))
    before, book = Book(head), Book(uncited.publishable(written, head, mends))
    retired = retirements.valid(listed, facts, successors, before, mends)
    has_memory_md = bool(written.get(HANDBOOK, "").strip())
    return Draft(book, before, has_memory_md, facts, [fact.id for fact in new], listed, retired, mends)


def check_memory_md_exists(draft: Draft) -> None:
    """Raise if there is no MEMORY.md, unless no fact is left for one."""
    if not draft.has_memory_md and draft.facts.keys() - draft.retired.keys():
        raise JobError("memory_missing", "The agent left no MEMORY.md, or a blank one.")


def check_progress(draft: Draft) -> None:
    """Raise if the agent dealt with none of the new facts."""
    cited = {id_ for placed in draft.book.placed(with_summary=True) for id_ in placed.entry.ids}
    cited.update(*map(CITATION.findall, draft.book.skills.values()))
    if not any(id_ in cited or id_ in draft.listed for id_ in draft.new_ids):
        raise JobError("no_progress", "The agent neither cited nor retired any of the new facts.")


def mend(draft: Draft) -> Verdict:
    """Take out what no fact supports, and put back what was lost. The draft is left as it was."""
    book, mends = deepcopy(draft.book), deepcopy(draft.mends)
    before, facts, retired = draft.before, draft.facts, draft.retired
    uncited.mend_skills(book, before, facts, mends)
    uncited.mend_pages(book, before, mends)
    mends.add("retired_citation_removed", sorted(book.remove_citations(retired)))
    entries = _Entries(before, facts, mends)
    book.rewrite(entries.supported)
    book.rewrite(entries.in_the_users_words)
    _put_back(book, before, facts, retired, mends)
    filed = book.filed_ids()
    for fact in facts.values():
        if fact.id not in filed and fact.id not in retired:
            book.file(fact)
            mends.add("fact_filed", [fact.id])
    book.rewrite(entries.without_secrets)
    layout.tidy(book, before.titles(only_empty=True))
    _fit(book, facts, mends)
    files = book.files() if book.filed_ids() else book.skills
    return Verdict(files, [id_ for id_ in draft.new_ids if id_ not in retired], retired, mends)


def _is_supported(entry: Entry, facts: Mapping[str, Fact]) -> bool:
    """Whether each command, path or other literal of an entry stands in a fact that it cites."""
    held = "\n".join(facts[id_].text for id_ in entry.ids)
    return all(holds_literal(held, literal) for literal in literals(entry.text))


class _Entries:
    """The mends that look at one entry at a time."""

    def __init__(self, before: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
        self._facts = facts
        self._mends = mends
        self._old_ids: dict[str, set[str]] = defaultdict(set)
        for placed in before.placed(with_summary=True):
            self._old_ids[placed.entry.text].update(placed.entry.ids)
        self._kept: set[tuple[bool, Entry]] = set()

    def supported(self, path: str, entry: Entry) -> Entry | None:
        """The entry without unknown citations, or None if its facts do not bear it out."""
        if len(entry.ids) == 1 and (fact := self._facts.get(entry.ids[0])) and fact.text == entry.text:
            return entry
        known = entry.citing(id_ for id_ in entry.ids if id_ in self._facts)
        if not known.ids or not fold(entry.text):
            self._mends.add("uncited_text_removed", [path])
            return None
        # Old text too: an entry that has lost a citation may still hold that fact's command.
        if not _is_supported(known, self._facts):
            self._mends.add("unsupported_text_removed", known.ids)
            return None
        self._mends.add("unknown_citation_removed", [id_ for id_ in entry.ids if id_ not in self._facts])
        return known

    def in_the_users_words(self, path: str, entry: Entry) -> Entry | None:
        """The entry with the wording of its latest protected fact, or None if it is a duplicate."""
        rules = [self._facts[id_] for id_ in entry.ids if self._facts[id_].protected]
        if rules:
            latest = max(rules, key=lambda rule: (rule.said_at, rule.text == entry.text))
            if entry.text != latest.text:
                # Other facts lose their words by this, so they are let go here and filed again below.
                entry = Entry(latest.text, tuple(rule.id for rule in rules))
                self._mends.add("wording_restored", [latest.id])
            is_new_merge = len(entry.ids) > 1 and not self._old_ids.get(entry.text, set()).issuperset(
                entry.ids
            )
            if is_new_merge and path != SUMMARY:
                self._mends.merge(entry.ids, latest.id)
        if (path == SUMMARY, entry) in self._kept:
            return None
        self._kept.add((path == SUMMARY, entry))
        return entry

    def without_secrets(self, path: str, entry: Entry) -> Entry:
        if entry.text in self._old_ids or (text := redact(entry.text)) == entry.text:
            return entry
        self._mends.add("secret_redacted", [path])
        return Entry(text, entry.ids)


def _put_back(
    book: Book, before: Book, facts: Mapping[str, Fact], retired: Mapping[str, Retirement], mends: Mends
) -> None:
    """Restore each old entry whose facts are neither cited nor retired."""
    filed = book.filed_ids()
    for placed in before.placed():
        gone = [id_ for id_ in placed.entry.ids if id_ in facts and id_ not in filed and id_ not in retired]
        if not gone:
            continue
        entry = placed.entry.citing(gone)
        if rules := [facts[id_] for id_ in gone if facts[id_].protected]:
            # The entry may have had the words of a later rule, which is retired or elsewhere now.
            entry = Entry(
                max(rules, key=lambda rule: (rule.said_at, rule.text == entry.text)).text, entry.ids
            )
        if not _is_supported(entry, facts):
            continue  # Its facts are filed in their own words instead.
        page = book.page(placed.path)
        page.front_matter = page.front_matter or before.pages[placed.path].front_matter
        page.section(placed.heading).items.append(entry)
        filed.update(gone)
        mends.add("entry_put_back", gone)


def _fit(book: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
    """Bring the handbook and the summary within their limits, and build a summary if there is none."""
    mends.add("overflow_moved", [entry.ids[0] for entry in layout.move_overflow(book, facts)])
    if layout.trim_summary(book, facts):
        mends.add("summary_trimmed", [SUMMARY])
    if not any(book.page(SUMMARY).entries()) and book.filed_ids():
        layout.build_summary(book, facts)
        mends.add("summary_built", [SUMMARY])
