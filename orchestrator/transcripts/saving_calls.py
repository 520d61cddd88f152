"""Recognising a tool call by which an agent saves a memory."""

import re

from orchestrator.markdown import statements
from orchestrator.store.facts import MAX_FACT_CHARACTERS, MIN_QUOTE_CHARACTERS

_OWN_MEMORY = re.compile(
    r"/(?:projects/-[^/]*/memory|\.gemini/tmp/[^/]+/memory|\.codex/memories(?:_v2)?)/.+\.md$"
)
_REMEMBER = re.compile(r"(?:\S*/)?afterword'? remember\b")


def saved_text(tool: str, values: dict[str, object]) -> str | None:
    """What a call wrote to its tool's own memory; empty if it called our `remember`, which has it already."""
    command = values.get("command") or values.get("cmd")
    if tool == "remember" or re.fullmatch(r"mcp_+afterword_+remember", tool) or _REMEMBER.match(str(command)):
        return ""
    written = values.get("content") or values.get("new_string")
    if tool == "save_memory":
        return str(values.get("fact", ""))
    if not isinstance(written, str) or not _OWN_MEMORY.search(str(values.get("file_path"))):
        return None
    # What would not pass as facts has to be read by a model after all.
    fits = [MIN_QUOTE_CHARACTERS <= len(each) <= MAX_FACT_CHARACTERS for each in statements(written)]
    return written if fits and all(fits) else None
