"""Checking what needs no citation: file names, headings, links, front matter and skills.

A model could otherwise carry any text into memory through them.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import yaml

from orchestrator.consolidation.mends import Mends
from orchestrator.memory import layout
from orchestrator.memory.book import HANDBOOK, SUMMARY, Book, is_topic, skill_name
from orchestrator.memory.pages import Comment, Link, Page, with_plain_citations, without_citations
from orchestrator.settings import yaml_file
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Files
from orchestrator.text.markdown import split_front_matter
from orchestrator.text.plain import CITATION, clean, literals, one_line, shorten
from orchestrator.text.redaction import redact

# Lower case only, so that no two names are one file where the file system ignores case.
_NEW_TOPIC = re.compile(r"topics/[a-z0-9][a-z0-9_-]{0,63}\.md")
_NEW_SKILL_FILE = re.compile(r"skills/[a-z0-9][a-z0-9-]{0,63}/[\w./-]{1,200}", re.A)
_TOPIC_TYPES = ("user", "feedback", "project", "reference")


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


def _label(text: str, limit: int) -> str:
    """Make a heading or a title of a text. It is empty if the text holds a command or another literal."""
    return "" if literals(text) else shorten(redact(without_citations(one_line(text))), limit)


def _fields(front_matter: str) -> dict[str, object]:
    try:
        fields = yaml_file.parse(front_matter)
    except yaml.YAMLError:
        return {}
    return fields if isinstance(fields, dict) else {}


def mend_pages(book: Book, before: Book, mends: Mends) -> None:
    """Reduce new headings, links and front matter to labels, and remove new comments."""
    old_titles = before.titles()
    old_items = {
        item for page in before.pages.values() for section in page.sections for item in section.items
    }
    for path, page in book.pages.items():
        for section in page.sections:
            title = section.title
            if title not in old_titles and title != (label := _label(title, layout.HEADING_CHARACTERS)):
                section.title = label or "Notes"
                mends.add("heading_changed", [path])
            if invented := {item for item in section.items if isinstance(item, Comment)} - old_items:
                section.items = [item for item in section.items if item not in invented]
                mends.add("uncited_text_removed", [path])
            for index, item in enumerate(section.items):
                if isinstance(item, Link) and item not in old_items:
                    section.items[index] = replace(
                        item, title=_label(item.title, layout.HEADING_CHARACTERS) or "More", remark=""
                    )
                    if section.items[index] != item:
                        mends.add("link_changed", [path])
        old_front_matter = before.pages.get(path, Page()).front_matter
        page.front_matter = page.front_matter or old_front_matter
        if is_topic(path) and page.front_matter != old_front_matter:
            fields = _fields(page.front_matter)
            description, kind = fields.get("description"), fields.get("type")
            page.front_matter = layout.front_matter(
                path,
                _label(description, 150) if isinstance(description, str) else "",
                str(kind) if kind in _TOPIC_TYPES else "project",
            )


def mend_skills(book: Book, before: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
    """Bring back a skill's missing file, drop an emptied one, and undo a change that cites no fact."""
    book.skills = {path: text for path, text in (before.skills | book.skills).items() if text.strip()}
    for name in sorted({skill_name(path) or "" for path in book.skills}):
        now, old = (
            {path: text for path, text in each.skills.items() if skill_name(path) == name}
            for each in (book, before)
        )
        if now == old:
            continue
        book.remove_skill(name)
        main = f"skills/{name}/SKILL.md"
        if main in old and main not in now:
            continue
        now = {path: clean(text) for path, text in now.items()}
        now[main] = CITATION.sub(
            lambda cited: cited[0] if cited[1] in facts else "", with_plain_citations(now.get(main, ""))
        )
        fields = _fields(split_front_matter(now[main])[0])
        if fields.get("name") and fields.get("description") and CITATION.search(now[main]):
            book.skills |= {path: redact(text) for path, text in now.items()}
            mends.add("secret_redacted", [path for path, text in now.items() if book.skills[path] != text])
        else:
            book.skills |= old
            mends.add("skill_not_published", [name])
