"""`export`: the current rules as Markdown, printed or kept in a file."""

from pathlib import Path
from typing import TypedDict

from orchestrator.memory.root import ProjectMemory
from orchestrator.recall.export import as_markdown, remove_block, write_block
from orchestrator.store import exports, projects


class Exported(TypedDict):
    markdown: str
    file: str | None


def export(memory: ProjectMemory, file: Path | None, *, stop: bool) -> Exported:
    """Keep the rules in a block of the file from now on, or with `stop` take that block out."""
    markdown = as_markdown(memory)
    if file is None:
        return Exported(markdown=markdown, file=None)
    if stop:
        exports.remove(memory.db, file.resolve())
        remove_block(file)
    else:
        write_block(file, markdown, may_add=True)
        projects.register(memory.db, memory.project)
        exports.add(memory.db, memory.project.id, file.resolve())
    return Exported(markdown=markdown, file=str(file.resolve()))
