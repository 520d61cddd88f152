"""The current rules as plain Markdown, for any tool that reads an instruction file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from orchestrator.errors import AfterwordError
from orchestrator.files import rewrite_users_file
from orchestrator.hook import instructions
from orchestrator.hook.lines import all_exist
from orchestrator.memory import paths
from orchestrator.memory.book import HEADINGS, LEARNED, Book
from orchestrator.memory.pages import Entry
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import events, exports, facts

BEGIN = b"<!-- afterword:begin (kept up to date by `afterword export`; changes here are overwritten) -->"
END = b"<!-- afterword:end -->"
_BEGINS = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(<!-- afterword:begin\b[^\r\n]*)")
_ENDS = re.compile(rb"(?m)^<!-- afterword:end -->")


class Contradiction(TypedDict):
    """A line of the user's file that may say the opposite of an entry."""

    line: int
    text: str
    id: str
    entry: str


def as_markdown(memory: ProjectMemory, file: Path | None = None) -> str:
    """The entries under their headings, without those that the file says word for word."""
    said = instructions.items(_outside_block(file)) if file else set()
    sections: dict[str, list[str]] = {}
    for heading, entry in _entries(memory):
        if instructions.normal(entry.text) not in said:
            sections.setdefault(heading, []).append(f"- {entry.text}\n")
    return "\n".join(f"## {heading}\n{''.join(lines)}" for heading, lines in sections.items())


def count_said(memory: ProjectMemory, file: Path) -> int:
    """How many entries are left out because the file says them."""
    said = instructions.items(_outside_block(file))
    return sum(instructions.normal(entry.text) in said for _, entry in _entries(memory))


def contradictions(memory: ProjectMemory, file: Path) -> list[Contradiction]:
    from orchestrator.text.clauses import contradicts  # These are slow to import, and seldom needed.
    from orchestrator.text.content_words import content_words
    from orchestrator.text.gist import NOT, gist, is_about

    entries = [(entry, content_words(entry.text)) for _, entry in _entries(memory)]
    found = []
    for line, text, lead_in in instructions.statements(_outside_block(file)):
        is_banned = NOT in gist(lead_in) and not lead_in.endswith(".") and NOT not in gist(text)
        said, words = f"Never {text}" if is_banned else text, content_words(text)
        for entry in (entry for entry, own_words in entries if words & own_words):
            if (is_about(text, entry.text) or is_about(entry.text, text)) and contradicts(said, entry.text):
                found.append(Contradiction(line=line, text=text, id=entry.ids[0], entry=entry.text))
    return found


def _outside_block(file: Path) -> str:
    """The file's text with the block blank, so that the lines keep their numbers."""
    content = file.read_bytes() if file.exists() else b""
    if around := _around_block(file, content):
        content = (b"\n" * (content.count(b"\n") - sum(part.count(b"\n") for part in around))).join(around)
    return content.decode(errors="replace")


def _entries(memory: ProjectMemory) -> Iterator[tuple[str, Entry]]:
    """Each entry that may be exported, with its heading."""
    db, project = memory.db, memory.project
    book = Book(memory.head_files())
    entries = [(placed.heading or "Notes", placed.entry) for placed in book.placed()]
    entries += [(HEADINGS["preference"], entry) for entry in book.page(LEARNED).entries()]
    entries += [
        (HEADINGS[fact.kind], Entry(fact.text, (fact.id,)))
        for fact in facts.fresh_from_user(db, project.id, -1)
    ]
    trees = (project.root, project.root)
    done = {fact.id for fact in facts.naming_paths(db, project.id) if not all_exist(paths.named(fact), trees)}
    done |= {fact.id for fact in facts.standing(db, project.id) if fact.private or fact.is_request}
    theirs = {fact.id for fact in facts.from_teammates(db, project.id)}
    for heading, entry in entries:
        if done.isdisjoint(entry.ids):
            done.update(entry.ids)
            yield "From teammates" if theirs.issuperset(entry.ids) else heading, entry


def write_block(file: Path, markdown: str, *, may_add: bool) -> bool:
    """Put the rules into the file's block. Every byte outside it stays, whatever the encoding.

    False if there is no block to update.
    """
    old = file.read_bytes() if file.exists() else b""
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    block = BEGIN + newline + markdown.encode().replace(b"\n", newline) + END
    if around := _around_block(file, old):
        new = block.join(around)
    elif may_add:
        new = old + (b"" if not old else newline if old.endswith(b"\n") else newline * 2) + block + newline
    else:
        return False
    if new != old:
        rewrite_users_file(file, new, mode_if_new=0o644)
    return True


def remove_block(file: Path) -> bool:
    """Take out the block's lines, and at the end of a file the blank line that came with them.

    False if there is no block.
    """
    around = _around_block(file, file.read_bytes() if file.exists() else b"")
    if around is None:
        return False
    before, after = around[0], around[1].removeprefix(b"\r").removeprefix(b"\n")
    if not after and before.endswith((b"\n\n", b"\n\r\n")):
        before = before.removesuffix(b"\n").removesuffix(b"\r")
    rewrite_users_file(file, before + after)
    return True


def _around_block(file: Path, content: bytes) -> tuple[bytes, bytes] | None:
    """What stands before the block and after it; None if there is no block."""
    if b"\0" in content:
        raise AfterwordError(f"{file} is not UTF-8 text, so it was left alone.")
    begins, ends = list(_BEGINS.finditer(content)), list(_ENDS.finditer(content))
    if not begins and not ends:
        return None
    if len(begins) == len(ends) == 1 and begins[0].start() < ends[0].start():
        return content[: begins[0].start(1)], content[ends[0].end() :]
    raise AfterwordError(
        f"{file} was left alone: it needs one afterword:begin line, and one afterword:end line after it."
    )


def update_files(memory: ProjectMemory) -> None:
    """Rewrite each exported block. One that is not there, as on another branch, is not put back."""
    for file in exports.of_project(memory.db, memory.project.id):
        try:
            write_block(file, as_markdown(memory, file), may_add=False)
        except (AfterwordError, OSError):
            events.add(memory.db, memory.project.id, "failed", {"stage": "export", "path": str(file)})
