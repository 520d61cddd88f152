"""The gate between what an agent wrote and what goes live: fail the run, or mend it.

These functions are pure: they touch neither the disk nor the database.
"""

from collections.abc import Container, Mapping, Set
from copy import deepcopy
from dataclasses import dataclass, field

from orchestrator.consolidation import conflicts, habits, retirements, skills, summary, uncited, wording
from orchestrator.consolidation.changes import with_changes
from orchestrator.consolidation.mends import Mends
from orchestrator.consolidation.workspace import RETIRED, AgentOutput
from orchestrator.errors import JobError
from orchestrator.memory import layout
from orchestrator.memory.book import HANDBOOK, Book, is_topic
from orchestrator.memory.pages import Comment, Entry
from orchestrator.store.conflicts import Conflict
from orchestrator.store.facts import Fact, Retirement
from orchestrator.store.revisions import Files
from orchestrator.text.gist import NOT, gist
from orchestrator.text.plain import CITATION


@dataclass(frozen=True)
class Standing:
    """Memory as it stands before the run."""

    files: Files
    live: Mapping[str, Fact]
    new: list[Fact]
    related: Mapping[str, list[Fact]] = field(default_factory=dict)  # The live facts close to each new one.
    predecessors: Mapping[str, int] = field(default_factory=dict)  # How many of the user's each superseded.
    added_to_summary: Set[str] = frozenset()  # By the user.
    loose_quotes: Mapping[str, str] = field(default_factory=dict)  # Of each loosely related fact.


@dataclass(frozen=True)
class Draft:
    """What an agent wrote, beside what it started from."""

    book: Book
    before: Book
    standing: Standing
    has_memory_md: bool
    facts: Mapping[str, Fact]  # The live ones and the new ones.
    listed: Mapping[str, Retirement]  # What the agent wants retired.
    retired: dict[str, Retirement]  # What of that may be.
    mends: Mends


@dataclass(frozen=True)
class Verdict:
    """What may go live. Every fact of the draft is either cited or retired."""

    files: Files
    filed: list[str]  # The new facts that become live.
    retired: dict[str, Retirement]
    conflicts: list[Conflict]
    mends: Mends


def parse(output: AgentOutput, standing: Standing) -> Draft:
    """Read an agent's output. It was shown no topic, so what it wrote to one is added to that."""
    facts = {**standing.live, **{fact.id: fact for fact in standing.new}}
    mends = Mends()
    mends.add("file_not_published", output.strays)
    written = dict(output.files)
    listed = retirements.parse(written.pop(RETIRED, ""), mends)
    before, book = Book(standing.files), Book(uncited.publishable(written, standing.files, mends))
    for path in filter(is_topic, before.pages):
        book.pages[path] = with_changes(before.pages[path], book.page(path))
    retired = retirements.valid(listed, facts, standing.predecessors, standing.loose_quotes, before, mends)
    has_memory_md = bool(written.get(HANDBOOK, "").strip())
    return Draft(book, before, standing, has_memory_md, facts, listed, retired, mends)


def check_memory_md_exists(draft: Draft) -> None:
    """Raise if there is no MEMORY.md, unless no fact is left for one."""
    if not draft.has_memory_md and draft.facts.keys() - draft.retired.keys():
        raise JobError("memory_missing", "The agent left no MEMORY.md, or a blank one.")


def check_progress(draft: Draft) -> None:
    """Raise if the agent dealt with none of the new facts."""
    cited = {id_ for placed in draft.book.placed(with_summary=True) for id_ in placed.entry.ids}
    cited.update(*map(CITATION.findall, draft.book.skills.values()))
    if not any(fact.id in cited or fact.id in draft.listed for fact in draft.standing.new):
        raise JobError("no_progress", "The agent neither cited nor retired any of the new facts.")


def mend(draft: Draft) -> Verdict:
    """Take out what no fact supports, and put back what was lost. The draft is left as it was."""
    book, mends = deepcopy(draft.book), deepcopy(draft.mends)
    before, retired = draft.before, draft.retired
    staying = {id_: fact for id_, fact in draft.facts.items() if id_ not in retired}
    skills.mend(book, before, staying, mends)
    book.remove_citations(retired)
    _remove_uncited(book, staying, mends)
    _remove_newly_negated(book, before)
    _put_back(book, before, staying, mends)
    wording.mend(book, before, staying, mends)
    habits.set_apart(book, staying)
    summary.select(book, before, draft.standing.added_to_summary, mends)
    uncited.mend(book, before, mends)
    layout.tidy(book, before.titles(only_empty=True))
    mends.add("overflow_moved", [entry.ids[0] for entry in layout.move_overflow(book, staying)])
    summary.fit(book, before, staying, draft.standing.added_to_summary, mends)
    files = book.files() if staying else book.skills
    filed = [fact.id for fact in draft.standing.new if fact.id in staying]
    pairs = conflicts.among(staying, draft.listed, draft.standing.new, draft.standing.related)
    return Verdict(files, filed, retired, pairs, mends)


def _remove_uncited(book: Book, facts: Container[str], mends: Mends) -> None:
    """Remove each citation of no such fact, and each entry that is left without one."""

    def cited(path: str, entry: Entry) -> Entry | None:
        unknown = [id_ for id_ in entry.ids if id_ not in facts]
        if len(unknown) == len(entry.ids):
            mends.add("uncited_text_removed", [path])
            return None
        mends.add("unknown_citation_removed", unknown)
        return entry.citing(id_ for id_ in entry.ids if id_ in facts) if unknown else entry

    book.rewrite(cited)


def _remove_newly_negated(book: Book, before: Book) -> None:
    """Take out what was moved under a heading of the user's such as "Never do". It is filed again."""
    for title in [title for title in before.titles() if NOT in gist(title)]:
        own = {placed.entry for placed in before.placed(with_summary=True) if placed.heading == title}
        for section in (section for page in book.pages.values() for section in page.sections):
            if section.title == title:
                section.items = [item for item in section.items if not isinstance(item, Entry) or item in own]


def _put_back(book: Book, before: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
    """Give each fact that is not cited its old entry, or else a new one. Restore the user's comments too."""
    filed = book.filed_ids()
    for placed in before.placed():
        if gone := [id_ for id_ in placed.entry.ids if id_ in facts and id_ not in filed]:
            book.page(placed.path).section(placed.heading).items.append(placed.entry.citing(gone))
            filed.update(gone)
            mends.add("entry_put_back", gone)
    for fact in facts.values():
        if fact.id not in filed:
            book.file(fact)
            mends.add("fact_filed", [fact.id])
    for path, page in before.pages.items():
        for section in page.sections:
            for comment in (item for item in section.items if isinstance(item, Comment)):
                if comment not in book.page(path).items():
                    book.page(path).section(section.title).items.append(comment)
                    mends.add("entry_put_back", [path])
