"""Reading the files of a memory root by their memory:// addresses."""

import os
from pathlib import Path
from urllib.parse import unquote

from orchestrator.errors import UsageError
from orchestrator.memory.root import ProjectMemory
from orchestrator.text.plain import decode_unicode

_ROOT = "memory://root"


def show(memory: ProjectMemory, uri: str) -> str:
    """A file or a listing. Neither `..` nor a link reaches outside the root, or our hidden folders."""
    if uri != _ROOT and not uri.startswith(f"{_ROOT}/"):
        raise UsageError(
            f"{uri!r} is not an address in memory. Use {_ROOT}, or for example {_ROOT}/MEMORY.md."
        )
    relative = unquote(uri.removeprefix(_ROOT)).strip("/")
    root = memory.root.resolve()
    target = (
        Path(os.path.realpath(root / relative)) if "\0" not in relative and len(relative) < 250 else Path("/")
    )
    if not target.is_relative_to(root) or any(
        part.startswith(".") for part in target.relative_to(root).parts
    ):
        raise UsageError(f"{uri!r} leads outside the memory root.")
    if target.is_file():
        return decode_unicode(target.read_bytes(), target)
    if target != root and not target.is_dir():
        raise UsageError(f"{uri} does not exist. `afterword show {_ROOT}` lists what does.")
    names = sorted(each.relative_to(root).as_posix() + "/" * each.is_dir() for each in target.glob("[!.]*"))
    listing = "".join(f"{_ROOT}/{name}\n" for name in names)
    summary = (
        show(memory, f"{_ROOT}/memory_summary.md") + "\n" if f"{_ROOT}/memory_summary.md\n" in listing else ""
    )
    return summary + listing or "There is no memory yet.\n"
