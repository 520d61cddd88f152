"""An entry as a session is told it, and whether a conversation has it already."""

from __future__ import annotations

import os

from orchestrator.hook.json_files import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from orchestrator.hook.snapshot_shape import Group, Line

_TAGS = ("afterword-memory", "system", "hook_")
Trees = tuple[str, str]  # The session's working tree, and the main one.


def group_of(kind: str, source: str, protected: bool, pinned: bool, is_global: bool) -> Group:
    """What a fact is to a session."""
    if pinned:
        return "pinned"
    if kind == "habit":
        return "habit"
    if protected or (source == "user" and kind == "preference"):
        return "general" if is_global else "rule"
    return "note"


def line_of(text: str, ids: list[str], group: Group, paths: str | None, native: str | None) -> Line:
    """Only advice depends on its paths: "never commit .env" matters most once that file is gone."""
    line: Line = {"text": text, "ids": ids, "group": group}
    if paths and group == "note":
        line["paths"] = paths.split("\n")
    if native:
        line["native"] = native
    return line


def marked(line: Line) -> Line:
    """The line, with the mark that it shares with an instruction file's item in the same words."""
    from orchestrator.hook.instructions import normal

    return {**line, "mark": key(normal(line["text"]))}


def marks(line: Line) -> list[str]:
    """What a conversation's state keeps of an entry that it holds."""
    return [line.get("mark") or key(line["text"]), *line["ids"]]


def is_held(line: Line, held: set[str]) -> bool:
    return (line.get("mark") or key(line["text"])) in held or held.issuperset(line["ids"])


def sealed(text: str) -> str:
    """A text that cannot end our block or a host's. What followed would pass for the user's own words."""
    if "</" not in text:
        return text
    bare = "".join(text.lower().split())
    return text.replace("</", "< ") if any(f"</{tag}" in bare for tag in _TAGS) else text


def all_exist(paths: Iterable[str], trees: Trees) -> bool:
    """Whether each path is in one of the working trees."""
    return all(any(os.path.exists(f"{tree}/{path}") for tree in trees) for path in paths)
