"""Checking an agent's skills. They are its own words, so they stay drafts until the user approves them."""

import re
from collections.abc import Mapping

from orchestrator.consolidation.mends import Mends
from orchestrator.consolidation.uncited import fields_of
from orchestrator.memory.book import Book, skill_name
from orchestrator.memory.pages import with_plain_citations, without_citations
from orchestrator.store.facts import Fact
from orchestrator.store.revisions import Files
from orchestrator.text.clauses import clauses, opposite_of
from orchestrator.text.markdown import split_front_matter
from orchestrator.text.plain import CITATION, clean
from orchestrator.text.redaction import redact

# From the Agent Skills format.
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_MAX_CHARACTERS = {"name": 64, "description": 1024, "compatibility": 500}
_REQUIRED = ("name", "description")

_MAX_SKILL_CHARACTERS = 50_000
_LIST_MARKER = re.compile(r"\s*(?:(?:[-*+]|\d+[.)])\s+)?")


def mend(book: Book, before: Book, facts: Mapping[str, Fact], mends: Mends) -> None:
    """Bring back a skill's missing file, drop an emptied one, and undo a change that is not fit to review."""
    book.skills = {path: text for path, text in (before.skills | book.skills).items() if text.strip()}
    for name in sorted({skill_name(path) or "" for path in book.skills | before.skills}):
        now, old = _files(book, name), _files(before, name)
        if now == old:
            continue
        book.remove_skill(name)
        main = f"skills/{name}/SKILL.md"
        if main in old and main not in now:
            mends.add("skill_removed", [name])
            continue
        now = {path: clean(text) for path, text in now.items()}
        lines = with_plain_citations(now.get(main, "")).split("\n")
        now[main] = "\n".join(_in_the_users_words(line, facts, mends) for line in lines)
        if fault := _fault(name, now[main], facts):
            book.skills |= old
            mends.add("skill_not_published", [name])
            mends.add(fault, [name])
        else:
            book.skills |= {path: redact(text) for path, text in now.items()}
            mends.add("secret_redacted", [path for path, text in now.items() if book.skills[path] != text])


def _files(book: Book, name: str) -> Files:
    return {path: text for path, text in book.skills.items() if skill_name(path) == name}


def _in_the_users_words(line: str, facts: Mapping[str, Fact], mends: Mends) -> str:
    """A line without unknown citations. One that cites the user reads as its facts."""
    line = CITATION.sub(lambda citation: citation[0] if citation[1] in facts else "", line)
    cited = [facts[id_] for id_ in dict.fromkeys(CITATION.findall(line))]
    if not any(fact.is_users for fact in cited):
        return line
    marker = line[: len(line) - len(_LIST_MARKER.sub("", line, count=1))]
    if without_citations(line[len(marker) :]) in ("", " ".join(fact.text for fact in cited)):
        return line
    mends.add("wording_restored", [fact.id for fact in cited])
    return marker + " ".join(f"{fact.text} [f:{fact.id}]" for fact in cited)


def _fault(name: str, text: str, facts: Mapping[str, Fact]) -> str | None:
    """Why a SKILL.md may not be published, as the log names it."""
    fields = fields_of(split_front_matter(text)[0])
    if len(text) > _MAX_SKILL_CHARACTERS or not _follows_the_format(name, fields):
        return "skill_malformed"
    if not CITATION.search(text):
        return "skill_uncited"
    said = list(clauses(CITATION.sub("", text)))
    rules = (clause for fact in facts.values() if fact.is_users for clause in clauses(fact.text))
    # One word is too little: "Use pnpm" is not negated by "If pnpm is not installed".
    if any(len(rule.words) > 1 and any(opposite_of(rule, [each]) for each in said) for rule in rules):
        return "skill_against_rule"
    return None


def _follows_the_format(name: str, fields: Mapping[str, object]) -> bool:
    for key, limit in _MAX_CHARACTERS.items():
        value = fields.get(key)
        is_good = isinstance(value, str) and bool(value.strip()) and len(value) <= limit
        if not is_good and (key in _REQUIRED or key in fields):
            return False
    return fields["name"] == name and _NAME.fullmatch(name) is not None
