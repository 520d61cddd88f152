"""Setting and removing one key in YAML that a person wrote. All else stays as it is, comments included."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

_PLAIN = re.compile(r"(?!null$|Null$|NULL$|~$)(?:[\w/.~]|--?\w)[\w/.~@+=*-]*")
_LINE_END = re.compile(r"\r\n|\r|\n|\Z")


def inline(value: object) -> str:
    """Text, null, or lists and mappings of those, as YAML on one line."""
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(each)}" for key, each in value.items()) + "}"
    is_plain = isinstance(value, str) and _PLAIN.fullmatch(value)
    return str(value) if is_plain else json.dumps(value, ensure_ascii=False)


def with_value(text: str, keys: Sequence[str], value: object) -> str:
    document = _Document(text)
    path = document.path(keys)
    if not path and not isinstance(document.root, yaml.MappingNode):
        return document.with_lines(len(text), _lines(keys, value, 0, document.step))
    missing = keys[len(path) :]
    node = path[-1].value if path else document.root
    if missing and isinstance(node, yaml.MappingNode):
        return document.with_pair(node, missing, value)
    pair = path[-1]
    if missing and not pair.parent.flow_style:
        text = text[: _start(node)].rstrip(" ") + text[_end(node) :] if node.value else text
        lines = _lines(missing, value, pair.key.start_mark.column + document.step, document.step)
        return _Document(text).with_lines(_end(pair.key), lines)
    new = inline(_nested(missing, value))
    if node.start_mark.line == pair.key.start_mark.line and _start(node) < _end(node):
        return document.with_span(_start(node), _end(node), new)
    return document.with_span(_end(pair.key), _end(node), f": {new}")


def without_key(text: str, keys: Sequence[str]) -> str:
    """Remove a key that is there, and each key above it that then holds nothing."""
    document = _Document(text)
    path = document.path(keys)
    if len(path) < len(keys):
        return text
    while len(path) > 1 and len(path[-1].parent.value) == 1:
        path.pop()
    pair = path[-1]
    start, end = _start(pair.key), _end(pair.value)
    if not pair.parent.flow_style:
        return document.without_lines(start - pair.key.start_mark.column, end)
    after = [_start(key) for key, _ in pair.parent.value if _start(key) > start]
    before = [_end(value) for key, value in pair.parent.value if _start(key) < start]
    if after:
        return document.with_span(start, after[0], "")
    return document.with_span(before[-1] if before else start, end, "")


class _Pair(NamedTuple):
    parent: yaml.MappingNode
    key: yaml.Node
    value: yaml.Node


class _Composer(yaml.BaseLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        """Leave an alias where it stands. It would otherwise have the place of its anchor."""
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("alias", f"*{alias.anchor}", alias.start_mark, alias.end_mark)


class _Document:
    def __init__(self, text: str) -> None:
        self._text, self._plain = text, text.replace("\xa0", " ")
        self._newline = next(filter(None, _LINE_END.findall(text)), "\n")
        self.root: Any = yaml.compose(self._plain, _Composer)
        indents = re.findall(r"(?m)^( +)[^\s#-]", self._plain)
        self.step = min(map(len, indents), default=2)

    def path(self, keys: Sequence[str]) -> list[_Pair]:
        """The pairs along the keys, as far as they are there."""
        node, found = self.root, []
        for name in keys:
            pairs = node.value if isinstance(node, yaml.MappingNode) else ()
            if not (pair := next((_Pair(node, *each) for each in pairs if each[0].value == name), None)):
                break
            found.append(pair)
            node = pair.value
        return found

    def with_pair(self, mapping: yaml.MappingNode, keys: Sequence[str], value: object) -> str:
        if not mapping.flow_style:
            indent = mapping.value[0][0].start_mark.column
            return self.with_lines(self._last(mapping), _lines(keys, value, indent, self.step))
        pair = inline(_nested(keys, value))[1:-1]
        at = _end(mapping.value[-1][1]) if mapping.value else _end(mapping) - 1
        return self.with_span(at, at, f", {pair}" if mapping.value else pair)

    def _last(self, node: yaml.Node) -> int:
        """The place of a node's last character. A block of text takes in the line breaks after it."""
        return len(self._plain[: _end(node)].rstrip())

    def with_lines(self, at: int, lines: list[str]) -> str:
        """Add lines below the one that holds this place."""
        end = self._line_end(at).end()
        before = self._text[:end]
        if before.lstrip("\ufeff") and not before.endswith(("\r", "\n")):
            before += self._newline
        return before + "".join(line + self._newline for line in lines) + self._text[end:]

    def with_span(self, start: int, end: int, new: str) -> str:
        """Replace a span. The comments in it go to the end of the line."""
        end = max(start, len(self._plain[:end].rstrip())) if new else end
        line_end = self._line_end(end).start()
        comments = "".join(f"  {each}" for each in self._comments(start, end))
        return self._text[:start] + new + self._text[end:line_end] + comments + self._text[line_end:]

    def without_lines(self, start: int, end: int) -> str:
        """Remove the lines of a span, but for their comments."""
        end = self._line_end(len(self._plain[:end].rstrip())).end()
        indent = self._plain[start:end].removesuffix(self._plain[start:end].lstrip(" "))
        comments = "".join(indent + each + self._newline for each in self._comments(start, end))
        return self._text[:start] + comments + self._text[end:]

    def _line_end(self, at: int) -> re.Match[str]:
        match = _LINE_END.search(self._text, at)
        assert match
        return match

    def _comments(self, start: int, end: int) -> list[str]:
        """A comment stands between two tokens. A `#` inside one is text."""
        found = []
        for token in yaml.scan(self._plain):
            found += re.findall(r"#[^\r\n]*", self._text[start : min(end, token.start_mark.index)])
            start = max(start, token.end_mark.index)
        return found


def _start(node: yaml.Node) -> int:
    return int(node.start_mark.index)


def _end(node: yaml.Node) -> int:
    """Where a node's own text ends. The mark of a block goes on over the comments below it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _nested(keys: Sequence[str], value: object) -> object:
    return {keys[0]: _nested(keys[1:], value)} if keys else value


def _lines(keys: Sequence[str], value: object, indent: int, step: int) -> list[str]:
    lines = [f"{' ' * (indent + depth * step)}{inline(key)}:" for depth, key in enumerate(keys)]
    return [*lines[:-1], f"{lines[-1]} {inline(value)}"]
