"""Changing one value of a JSON file with comments, and no other byte."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Path = Sequence[str | int]

_STRING = r'"(?>[^"\\\n]+|\\.)*+"'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/|\A\ufeff)", re.S)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|(,(?=\s*[\]}}]))")
_GAP = re.compile(r"[\s,:]*")


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces of equal length, so that every position still holds."""
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]) if match[1] else match[0], text)


def parse(text: str) -> Any:
    """Parse JSON that may have comments and trailing commas. Raises ValueError."""
    return json.loads(_blank(_TRAILING_COMMAS, _blank(_COMMENTS, text)))


@dataclass
class _Span:
    start: int  # Of the key, where it has one.
    value_start: int
    end: int
    children: dict[str | int, "_Span"] = field(default_factory=dict)


def _skip(plain: str, position: int) -> int:
    gap = _GAP.match(plain, position)
    return gap.end() if gap else position


def _span(plain: str, start: int, value_start: int, path: Path) -> _Span:
    """The span of a value, with the spans of its children along `path`."""
    decoder = json.JSONDecoder()
    span = _Span(start, value_start, decoder.raw_decode(plain, value_start)[1])
    position = _skip(plain, value_start + 1)
    while plain[value_start] in "[{" and position < span.end - 1:
        name: str | int = len(span.children)
        child_start = position
        if plain[value_start] == "{":
            name, position = decoder.raw_decode(plain, position)
            position = _skip(plain, position)
        if path and path[0] == name:
            child = _span(plain, child_start, position, path[1:])
        else:
            child = _Span(child_start, position, decoder.raw_decode(plain, position)[1])
        span.children[name] = child
        position = _skip(plain, child.end)
    return span


def _find(text: str, path: Path) -> _Span:
    plain = _blank(_TRAILING_COMMAS, _blank(_COMMENTS, text))
    span = _span(plain, 0, _skip(plain, 0), path)
    for name in path:
        span = span.children[name]
    return span


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _style(text: str) -> tuple[str, str]:
    step = re.search(r'(?m)^([ \t]+)"', text)
    return "\r\n" if "\r\n" in text else "\n", step[1] if step else "  "


def _dump(text: str, value: object, indent: str) -> str:
    newline, step = _style(text)
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", newline + indent)


def append(text: str, path: Path, value: object, name: str | None = None) -> str:
    """Add a last item to the list at `path`, or the member `name` to the object there."""
    container = _find(text, path)
    newline, step = _style(text)
    outer = _indent_at(text, container.value_start)
    last = max(container.children.values(), key=lambda child: child.end, default=None)
    indent = (
        _indent_at(text, last.start)
        if last and "\n" in text[container.value_start : last.start]
        else outer + step
    )
    item = newline + indent + (f"{json.dumps(name)}: " if name else "") + _dump(text, value, indent)
    at = len(text[: container.end - 1].rstrip())  # After any comment, so that it stays with its line.
    if last is None:
        closing = "" if "\n" in text[at : container.end] else newline + outer
        return text[:at] + item + closing + text[at:]
    if "," in _blank(_COMMENTS, text)[last.end : at]:
        return f"{text[:at]}{item},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{item}{text[at:]}"


def replace(text: str, path: Path, value: object) -> str:
    span = _find(text, path)
    return text[: span.value_start] + _dump(text, value, _indent_at(text, span.start)) + text[span.end :]


def remove(text: str, path: Path) -> str:
    """The inverse of `append`, wherever the item stands by now."""
    container, span = _find(text, path[:-1]), _find(text, path)
    bare = _blank(_COMMENTS, text)
    start = len(text[: span.start].rstrip())
    follows_a_comment = bare[start - 1] != text[start - 1]
    if follows_a_comment and not re.match(r"[ \t]*,?[ \t]*\r?\n", text[span.end :]):
        start = span.start  # The line break has to stay, or the comment would swallow what follows.
    after = len(bare) - len(bare[span.end :].lstrip())
    before = len(bare[: span.start].rstrip()) - 1
    if bare[after] == ",":
        return text[:start] + text[span.end : after] + text[after + 1 :]
    if bare[before] == ",":
        return text[:before] + text[before + 1 : start] + text[span.end :]
    inside = text[container.value_start + 1 : start] + text[span.end : container.end - 1]
    return text[: container.value_start + 1] + (inside if inside.strip() else "") + text[container.end - 1 :]
