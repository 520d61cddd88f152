"""Getting text out of the loosely typed values that all the formats share."""

import json
import re
import shlex
from functools import lru_cache
from typing import Any

from orchestrator.hook.call import patched_files
from orchestrator.text.plain import clean
from orchestrator.transcripts.agent_notes import note_of_call, note_of_command
from orchestrator.transcripts.model import Action, Record, Turn

_SHELL_TOOLS = {"bash", "shell", "shell_command", "exec_command", "local_shell", "run_shell_command"}
_EDIT_TOOLS = {"edit", "multiedit", "write", "notebookedit", "apply_patch", "write_file", "replace"}
_FILE_ARGUMENTS = ("file_path", "absolute_path", "path", "notebook_path")
_LEADING_ARGUMENTS = (
    "file_path",
    "absolute_path",
    "path",
    "dir_path",
    "url",
    "pattern",
    "query",
    "description",
)


def mapping(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def directory(value: object) -> str | None:
    return _directory(value) if isinstance(value, str) else None


@lru_cache(maxsize=16)  # Every record of a session repeats it.
def _directory(text: str) -> str | None:
    return clean(text) if text.startswith("/") else None


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def blocks(content: object) -> list[Record]:
    """Content as a list of blocks, whether it came as a string, one block or several."""
    parts = content if isinstance(content, list) else [content]
    return [{"type": "text", "text": part} if isinstance(part, str) else mapping(part) for part in parts]


def text_of(content: object) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(
        text for block in blocks(content) if not block.get("thought") and (text := string(block.get("text")))
    )


def split_tagged(text: str, *tags: str) -> tuple[str, str]:
    """The text outside the named elements, and the text inside them."""
    inside = []
    for tag in tags:
        outside = []
        position = 0
        # Quoted files can hold the closing tag themselves. Then only the last one is the harness's.
        quotes_a_file = tag.startswith("ide_") or text.count(f"<{tag}>") < text.count(f"</{tag}>")
        find = text.rfind if quotes_a_file else text.find
        while (start := text.find(f"<{tag}>", position)) >= 0 and (end := find(f"</{tag}>", start)) >= 0:
            outside.append(text[position:start])
            inside.append(text[start + len(tag) + 2 : end])
            position = end + len(tag) + 3
        text = "".join(outside) + text[position:]
    return text.strip(), "\n".join(inside).strip()


def parse_json(text: object) -> object:
    """What a string holds as JSON, or else the value as it is."""
    if isinstance(text, str) and text.startswith("{"):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            pass
    return text


def shell_text(command: object) -> str:
    if not isinstance(command, list):
        return string(command)
    words = [str(word) for word in command]
    if len(words) == 3 and re.fullmatch(r"-l?c", words[1]):
        return words[2]
    return shlex.join(words)


def command_turn(name: object, arguments: object, at: float, anchor: str) -> Turn:
    """A tool call: a shell command as it was typed, any other as its name and its arguments."""
    tool = string(name)
    values = mapping(arguments)
    if tool.lower() in _SHELL_TOOLS and (command := shell_text(values.get("command") or values.get("cmd"))):
        return Turn("command", command, at, anchor, action="shell", note=note_of_command(command))
    ordered = [values[key] for key in _LEADING_ARGUMENTS if key in values]
    ordered += [value for key, value in values.items() if key not in _LEADING_ARGUMENTS]
    words = [value if isinstance(value, str) else json.dumps(value, ensure_ascii=False) for value in ordered]
    action: Action = "edit" if tool.lower() in _EDIT_TOOLS else "other"
    return Turn(
        "command",
        f"{tool}: {' '.join(words) or string(arguments)}",
        at,
        anchor,
        action=action,
        note=note_of_call(tool, values),
        paths=_edited_files(arguments) if action == "edit" else (),
    )


def _edited_files(arguments: object) -> tuple[str, ...]:
    values = mapping(arguments)
    named = [path for key in _FILE_ARGUMENTS if (path := string(values.get(key)))]
    return tuple(named or patched_files(string(values.get("input", arguments))))
