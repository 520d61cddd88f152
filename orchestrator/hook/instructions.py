"""What an instruction file such as AGENTS.md already says, word for word.

In doubt an item does not count: a rule that is given twice costs little, and one that is left out is lost.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_CHARACTERS = 200_000
BLOCK_BEGINS, BLOCK_ENDS = "<!-- afterword:begin", "<!-- afterword:end -->"
# In a heading or a lead-in, these take back or narrow what stands below.
_QUALIFYING_WORDS = """
no not never dont donts doesnt cannot cant mustnt shouldnt wont without stop skip ignore instead
bad wrong incorrect anti old former formerly previous previously legacy example examples
if when unless except only before after during
nie niemals nicht kein keine falsch wenn nur не нет никогда нельзя если только плохо
"""
_QUALIFIERS = frozenset(_QUALIFYING_WORDS.split())
_QUALIFYING_STARTS = """
avoid forbid prohibit disallow banned discourag outdated obsolete deprecat supersed retired removed reject
archiv antipattern mistake pitfall vermeid verbot veraltet избега запре устар
"""
_STARTS = tuple(_QUALIFYING_STARTS.split())
_SIGNS = (*"❌✗✘🚫⛔👎不勿禁别別避旧舊", "ない", "ダメ", "非推奨", "过时")
_ONLY_WORDS = str.maketrans(dict.fromkeys('!"#&()*+,-./:;<=>?[]_`{|}~–—“”„«»…', " ") | {"'": "", "’": ""})


def normal(text: str) -> str:
    """The form in which texts are compared. A flag keeps its case, and `git add .` its dot."""
    words = [word if word.lstrip("`").startswith("-") else word.lower() for word in text.split()]
    if words and words[-1].endswith((".", "。")) and words[-1].strip("./"):
        words[-1] = words[-1][:-1]
    return " ".join(words)


def items(text: str) -> set[str]:
    """The list items and paragraphs that hold as they stand, each in its `normal` form."""
    return {normal(statement) for _, statement, qualifier in statements(text) if not qualifier}


def statements(text: str) -> Iterator[tuple[int, str, str]]:
    """Each item and paragraph: its line, its text, and the words above that negate or narrow it, if any."""
    headings: dict[int, str] = {}  # Those above, by their level.
    parents: dict[int, str] = {}  # The items above, by their indent.
    paragraph, label, label_awaits_text = "", "", False
    known: dict[str, bool] = {}  # `functools.cache` is too slow to import.

    def qualifies(lead_in: str) -> bool:
        return known[lead_in] if lead_in in known else known.setdefault(lead_in, _qualifies(lead_in))

    for block in _blocks(text):
        words, depth = " ".join(block.lines), block.depth
        if block.kind == "exported":
            yield block.number, words, ""
            continue
        if block.kind == "heading":
            headings = {level: each for level, each in headings.items() if level < depth} | {depth: words}
            parents, paragraph, label = {}, "", ""
            continue
        parents = {indent: each for indent, each in parents.items() if indent < depth}
        is_item, is_label = block.kind == "item", not parents and _is_label(words, block.kind)
        above = [*headings.values(), label, paragraph if is_item else "", *parents.values()]
        if depth < 4 or parents:  # Otherwise it is indented code.
            yield block.number, words, next(filter(qualifies, reversed(above)), "")
        if is_label and not (label_awaits_text and qualifies(label)):
            label = words
        if is_item:
            parents[depth] = words
        elif not parents:
            paragraph = words
        label_awaits_text = is_label


def _qualifies(text: str) -> bool:
    words = text.lower().translate(_ONLY_WORDS).split()
    return any(word in _QUALIFIERS or word.startswith(_STARTS) for word in words) or (
        not text.isascii() and any(sign in text for sign in _SIGNS)
    )


def _is_label(text: str, kind: str) -> bool:
    """Whether it stands for a heading, as "Never:" and "**Bad**" do."""
    bare = text.rstrip("*_ ")
    if bare.endswith((":", "：")):
        return True
    return kind == "paragraph" and not bare.endswith((".", "。", "!")) and len(bare.split()) <= 3


class _Block:
    """A heading, an item, a paragraph, or an entry of our exported block."""

    def __init__(self, kind: str, number: int, depth: int, line: str) -> None:
        self.kind, self.number, self.lines = kind, number, [line]
        self.depth = depth  # A heading's level, or else the indent.


def _blocks(text: str) -> list[_Block]:
    blocks: list[_Block] = []
    goes_on = False  # Whether the next line may belong to the last block.
    for number, line, is_exported in _visible_lines(text[:MAX_CHARACTERS]):
        words = line.strip()
        indent, item = len(line) - len(line.lstrip()), _without_marker(words)
        level = len(words) - len(words.lstrip("#"))
        is_rule = bool(words) and not words.strip("-=*_ ")
        if is_exported:
            blocks += [_Block("exported", number, 0, item)] if item else []
        elif is_rule and goes_on and blocks[-1].kind == "paragraph":
            blocks[-1].kind, blocks[-1].depth = "heading", 1 if words[0] == "=" else 2
        elif not words or is_rule:
            pass
        elif level and (not goes_on or words[level : level + 1] == " "):
            blocks.append(_Block("heading", number, level, words))
        elif item or not goes_on:
            blocks.append(_Block("item" if item else "paragraph", number, indent, item or words))
        else:
            blocks[-1].lines.append(words)
        goes_on = bool(words) and not (is_exported or is_rule) and blocks[-1].kind != "heading"
    return blocks[:-1] if len(text) > MAX_CHARACTERS else blocks  # The last may be cut short.


def _without_marker(words: str) -> str:
    """A list item's text; empty if the line is none."""
    marker, _, rest = words.partition(" ")
    is_numbered = marker[:-1].isdigit() and marker.endswith((".", ")"))
    return rest.strip() if is_numbered or marker in ("-", "*", "+", "•") else ""


def _visible_lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line with its number, and whether `export` wrote it. Code and comments are blank."""
    fence, in_comment, is_exported = "", False, False
    has_block = text.count(BLOCK_BEGINS) == 1 and text.find(BLOCK_BEGINS) < text.find(BLOCK_ENDS)
    for number, line in enumerate(text.removeprefix("\ufeff").expandtabs(4).split("\n"), 1):
        words = line.strip()
        if is_exported:
            is_exported = not line.startswith(BLOCK_ENDS)
        elif fence:
            fence, line = "" if words.startswith(fence) and not words.strip(fence[0]) else fence, ""
        elif in_comment or "<!--" in line:
            is_exported = has_block and not in_comment and line.startswith(BLOCK_BEGINS)
            line, in_comment = _without_comments(line, in_comment)
        elif ("```" in words or "~~~" in words) and (fence := _fence_of(_without_marker(words) or words)):
            line = ""
        yield number, line, is_exported


def _fence_of(words: str) -> str:
    """The signs with which a line opens a block of code, if it does."""
    rest = words.lstrip(words[0])
    is_fence = words.startswith(("```", "~~~")) and words[0] not in rest
    return words.removesuffix(rest) if is_fence else ""


def _without_comments(line: str, in_comment: bool) -> tuple[str, bool]:
    """What is left of a line, and whether a comment goes on after it."""
    first, *commented = (f"<!--{line}" if in_comment else line).split("<!--")
    after = "".join(each.partition("-->")[2] for each in commented)
    return first + after, "-->" not in commented[-1]
