"""Checking what needs no citation: file names, headings, links, front matter and comments.

A model could otherwise carry any text into memory through them.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePosixPath

import yaml

from orchestrator.consolidation.changes import with_changes
from orchestrator.consolidation.mends import Mends
from orchestrator.memory import layout
from orchestrator.memory.book import HANDBOOK, HEADINGS, SUMMARY, Book, is_topic, skill_name
from orchestrator.memory.pages import Comment, Entry, Link, Page, Section
from orchestrator.settings import yaml_file
from orchestrator.store.revisions import Files
from orchestrator.text.clauses import clauses, opposite_of
from orchestrator.text.content_words import content_words
from orchestrator.text.gist import NOT, gist

# Lower case only, so that no two names are one file where the file system ignores case.
_NEW_TOPIC = re.compile(r"topics/[a-z0-9][a-z0-9_-]{0,63}\.md")
_NEW_SKILL_FILE = re.compile(r"skills/[a-z0-9][a-z0-9-]{0,63}/[\w./-]{1,200}", re.A)
_TOPIC_TYPES = ("user", "feedback", "project", "reference")
_LABEL_WORDS = 3
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")  # There a whole sentence is one word.
# What a label may say although its entries do not.
_SUBJECTS = """
agents api architecture authentication backend branches build ci cli code commands commits communication
configuration conventions data database debugging decisions dependencies deployment design development docs
documentation environment errors facts files formatting frontend general git handbook infrastructure layout
linting logging memory migrations naming network notes operations packages performance pitfalls planning
preferences procedures project reference releases repository reviews rules security services settings setup
storage structure style tests tooling tools topics traps ui versions workflow
"""


def publishable(proposed: Files, before: Files, mends: Mends) -> Files:
    """The files whose names may go live."""
    kept: Files = {}
    taken = {path.casefold() for path in before}
    for path, text in sorted(proposed.items()):
        is_well_named = _NEW_TOPIC.fullmatch(path) or (skill_name(path) and _NEW_SKILL_FILE.fullmatch(path))
        folded = path.casefold()
        clashes = skill_name(path) and any(
            f"{other}/".startswith(f"{folded}/") or folded.startswith(f"{other}/") for other in taken
        )
        if (
            path in (HANDBOOK, SUMMARY)
            or path in before
            or (is_well_named and folded not in taken and not clashes)
        ):
            kept[path] = text
            taken.add(folded)
        else:
            mends.add("file_not_published", [path])
    return kept


def is_label(text: str, entries: Iterable[Entry]) -> bool:
    """Whether a text only names what these entries are about: in their own words, or in common ones."""
    words = [word for word in re.split(r"[\s,&/_-]+", text.casefold()) if word not in ("", "and")]
    if len(text) > layout.HEADING_CHARACTERS or not 0 < len(words) <= _LABEL_WORDS or NOT in gist(text):
        return False
    texts = [entry.text for entry in entries]
    held = "\n".join(texts).casefold()
    known = content_words(_SUBJECTS).union(*map(content_words, texts))

    def names_a_subject(word: str) -> bool:
        is_known = word in held if _UNSPACED.search(word) else content_words(word) <= known
        return word.isalnum() and bool(content_words(word)) and is_known

    # "Push to main" above "Never push to main" is no label.
    said = [clause for clause in clauses(text) if len(clause.words) > 1]
    is_opposite = bool(said) and any(opposite_of(clause, said) for each in texts for clause in clauses(each))
    return all(map(names_a_subject, words)) and not is_opposite


def fields_of(front_matter: str) -> dict[str, object]:
    try:
        fields = yaml_file.parse(front_matter)
    except yaml.YAMLError:
        return {}
    return fields if isinstance(fields, dict) else {}


def mend(book: Book, before: Book, mends: Mends) -> None:
    """Reduce new headings, links and front matter to labels, and remove new comments.

    Call it when the entries have their final words.
    """
    for path in sorted(filter(is_topic, book.pages.keys() - before.pages.keys())):
        if not is_label(PurePosixPath(path).stem, book.pages[path].entries()):
            book.pages[HANDBOOK] = with_changes(book.page(HANDBOOK), book.pages.pop(path))
            mends.add("file_not_published", [path])
    old_titles = {"", HEADINGS["habit"], *before.titles()}
    old_items = {item for page in before.pages.values() for item in page.items()}
    for path, page in book.pages.items():
        for at, section in enumerate(page.sections):
            if section.title not in old_titles and not is_label(section.title, _below(page, at, book)):
                section.title = "Memory" if section.level == 1 else "Notes"
                mends.add("heading_changed", [path])
            if invented := {item for item in section.items if isinstance(item, Comment)} - old_items:
                section.items = [item for item in section.items if item not in invented]
                mends.add("uncited_text_removed", [path])
            for index, item in enumerate(section.items):
                if isinstance(item, Link) and item not in old_items:
                    section.items[index] = _plain_link(item, book)
                    if section.items[index] != item:
                        mends.add("link_changed", [path])
        old_front_matter = before.pages.get(path, Page()).front_matter
        page.front_matter = page.front_matter or old_front_matter
        if is_topic(path) and page.front_matter != old_front_matter:
            page.front_matter = _plain_front_matter(path, page, mends)


def _below(page: Page, at: int, book: Book) -> list[Entry]:
    """The entries under a heading, with those of its subsections and of the topics that they link."""
    heading = page.sections[at]

    def is_within(section: Section) -> bool:
        return section.level > heading.level

    part = Page([heading, *takewhile(is_within, page.sections[at + 1 :])])
    linked = [book.pages[link.path] for link in part.links() if link.path in book.pages]
    return [entry for each in (part, *linked) for entry in each.entries()]


def _plain_link(link: Link, book: Book) -> Link:
    is_named_well = is_label(link.title, book.pages.get(link.path, Page()).entries())
    return replace(link, title=link.title if is_named_well else PurePosixPath(link.path).stem, remark="")


def _plain_front_matter(path: str, page: Page, mends: Mends) -> str:
    fields = fields_of(page.front_matter)
    description, kind = fields.get("description", ""), fields.get("type")
    if not isinstance(description, str) or (description and not is_label(description, page.entries())):
        description = ""
        mends.add("heading_changed", [path])
    return layout.front_matter(path, description, str(kind) if kind in _TOPIC_TYPES else "project")
