"""`export`: the current rules as Markdown, printed or kept in a file."""

from pathlib import Path
from typing import TypedDict

from orchestrator.memory.root import ProjectMemory
from orchestrator.recall.export import (
    Contradiction,
    as_markdown,
    contradictions,
    count_said,
    remove_block,
    write_block,
)
from orchestrator.store import exports, projects


class _OfFile(TypedDict, total=False):
    already_said: int  # How many entries were left out, since the file says them.
    contradictions: list[Contradiction]


class Exported(_OfFile):
    markdown: str
    file: str | None


def stop_export(memory: ProjectMemory, file: Path) -> tuple[Exported, bool]:
    """Take our block out of the file for good. Also returns whether it had one."""
    exports.remove(memory.db, file.resolve())
    had_block = remove_block(file)
    return Exported(markdown=as_markdown(memory), file=str(file.resolve())), had_block


def export(memory: ProjectMemory, file: Path | None) -> Exported:
    """The rules. With a file, they are kept in a block of it from now on."""
    if file is None:
        return Exported(markdown=as_markdown(memory), file=None)
    markdown = as_markdown(memory, file)
    write_block(file, markdown, may_add=True)
    projects.register(memory.db, memory.project)
    exports.add(memory.db, memory.project.id, file.resolve())
    return Exported(
        markdown=markdown,
        file=str(file.resolve()),
        already_said=count_said(memory, file),
        contradictions=contradictions(memory, file),
    )
