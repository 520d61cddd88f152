"""Recognising a tool call by which an agent saves a note: with our `remember`, or in its host's memory."""

import re
import shlex
from itertools import takewhile

from orchestrator.transcripts.model import Note

_HOSTS_MEMORY = re.compile(
    r"/(?:projects/-[^/]*/memory|\.gemini/tmp/[^/]+/memory|\.codex/memories(?:_v2)?)/.+\.md$"
)
_REMEMBER_COMMAND = re.compile(r"afterword['\"]? remember\b(.*)", re.S)
_NOT_THE_NOTE = re.compile(r" 2>&1| --replaces[ =][\w:\[\]'\"]+")
_REMEMBER_TOOL = re.compile(r"(?:mcp_+afterword_+)?remember")


def note_of_command(command: str) -> Note | None:
    if not (found := _REMEMBER_COMMAND.search(command)):
        return None
    words = shlex.shlex(_NOT_THE_NOTE.sub("", found[1]), posix=True, punctuation_chars=True)
    words.whitespace_split = True
    try:
        arguments = list(takewhile(lambda word: word.strip("();<>|&"), words))
    except ValueError:
        return None
    return Note(" ".join(word for word in arguments if word not in ("--by-agent", "--json")), is_ours=True)


def note_of_call(tool: str, arguments: dict[str, object]) -> Note | None:
    if _REMEMBER_TOOL.fullmatch(tool):
        return Note(str(arguments.get("text", "")), is_ours=True)
    if tool == "save_memory":
        return Note(str(arguments.get("fact", "")), is_ours=False)
    written = arguments.get("content") or arguments.get("new_string")
    if isinstance(written, str) and _HOSTS_MEMORY.search(str(arguments.get("file_path"))):
        return Note(written, is_ours=False)
    return None
