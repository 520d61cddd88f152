"""`import`: a file of stage-1 outputs, or a host's own memory."""

from pathlib import Path
from typing import TypedDict

from orchestrator.commands.import_store import import_store
from orchestrator.extraction.importing import import_file
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import Config


class Imported(TypedDict):
    new_facts: int
    projects: dict[str, int]  # The new facts, by project root.
    skipped: list[str]


def from_file(memory: ProjectMemory, file: Path, *, dry_run: bool) -> Imported:
    result = import_file(memory, file, dry_run=dry_run)
    return Imported(
        new_facts=result.new_facts,
        projects={memory.project.root: result.new_facts},
        skipped=[f"{file}, {each}" for each in result.problems],
    )


def from_store(
    memory: ProjectMemory, config: Config, store: str, *, only_here: bool, dry_run: bool
) -> Imported:
    found = import_store(memory, config, store, only_here=only_here, dry_run=dry_run)
    return Imported(
        new_facts=sum(found.new_facts.values()),
        projects=found.new_facts,
        skipped=[f"{each}: its project is unknown. Run this in that project." for each in found.unplaced],
    )
