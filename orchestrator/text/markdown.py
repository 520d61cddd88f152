"""Splitting Markdown from other tools into statements."""

import re

from orchestrator.text.plain import CITATION, one_line

_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")


def split_front_matter(text: str) -> tuple[str, str]:
    lines = text.lstrip().split("\n")
    fences = [number for number, line in enumerate(lines) if line.rstrip() == "---"]
    if len(fences) < 2 or fences[0] != 0:
        return "", text
    inside = "".join(f"{line}\n" for line in lines[1 : fences[1]])
    if not re.search(r"(?m)^[\w-]+:", inside) or CITATION.search(inside):  # Two rules around entries.
        return "", text
    return inside, "\n".join(lines[fences[1] + 1 :])


def top_level_blocks(text: str) -> list[str]:
    """Each top-level bullet, with all that is nested in it, and each paragraph; no headings."""
    from markdown_it import MarkdownIt  # Slow to import, and only importing needs it.

    body = re.sub(r"(?m)^[•–] ", "- ", split_front_matter(text)[1])
    lines = body.split("\n")
    blocks = []
    for token in MarkdownIt().disable(["inline", "reference", "lheading"]).parse(body):
        is_item = token.type == "list_item_open" and token.level == 1
        is_text = token.level == 0 and token.type in (
            "paragraph_open",
            "blockquote_open",
            "code_block",
            "html_block",
            "fence",
        )
        if token.map and (is_item or is_text):
            block = token.content if token.type == "fence" else "\n".join(lines[token.map[0] : token.map[1]])
            blocks.append(_MARKER.sub("", block, count=1) if is_item and _MARKER.match(block) else block)
    return blocks


def statements(note: str) -> list[str]:
    """What a file of a tool's own memory says: no index lines, and "Why" with the rule that it explains."""
    found: list[str] = []
    for block in map(one_line, top_level_blocks(note)):
        if found and block.startswith(("**Why:", "**How to apply:")):
            found[-1] += f" {block}"
        elif not re.match(r"\[[^\]]+\]\([^)]+\.md\)", block):
            found.append(block)
    return found
