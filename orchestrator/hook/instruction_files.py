"""What a host's own instruction files tell a session, so that memory does not say it twice."""

from __future__ import annotations

import os

from orchestrator.hook.json_files import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.base_dialect import Dialect, Event

_MAX_BYTES = 32_000  # Of all files together. A host may cut off what comes after.
_MAX_FILES = 30


def marks_of(dialect: Dialect, event: Event, folder: str, tree: str, *, with_exported: bool) -> set[str]:
    """The mark of each item in the files that the host reads for a session in this folder."""
    names = os.path.realpath(folder).removeprefix(tree).split("/")
    folders = [tree + "/".join(names[:depth]) for depth in range(1, len(names) + 1)]
    files = [file for file in dialect.instruction_files(event, folders) if os.path.isfile(file)]
    found: set[str] = set()
    room = _MAX_BYTES
    for file in files:
        from orchestrator.hook.instructions import BLOCK_BEGINS, BLOCK_ENDS, items

        try:
            with open(file, "rb") as opened:
                content = opened.read(room + 1)
        except OSError:
            continue
        text = content.decode(errors="replace").removeprefix("\ufeff")
        if not with_exported:
            text = text.partition(BLOCK_BEGINS)[0] + text.partition(BLOCK_ENDS)[2]
        room -= len(content)
        if room < 0:
            return found | set(map(key, items(text.rpartition("\n")[0])))
        found.update(map(key, items(text)))
        if dialect.follows_imports:
            new = [each for each in _imports(file, text, tree) if each not in files]
            files += new[: _MAX_FILES - len(files)]
    return found


def _imports(file: str, text: str, tree: str) -> list[str]:
    """The files that lines such as `@AGENTS.md` name. One outside the project may lack the user's consent."""
    outside_code = "".join(text.split("```")[::2])
    names = [
        line[1:].rstrip() for line in outside_code.splitlines() if line.startswith("@") and "\0" not in line
    ]
    paths = [os.path.realpath(os.path.join(os.path.dirname(file), name)) for name in names[:_MAX_FILES]]
    return [path for path in paths if path.startswith(f"{tree}/") and os.path.isfile(path)]
