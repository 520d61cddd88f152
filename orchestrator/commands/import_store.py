"""`import --from`: another tool's memory, each part into its own project."""

import os
from collections import defaultdict
from dataclasses import dataclass, field

from orchestrator.errors import UsageError
from orchestrator.extraction import importing
from orchestrator.hosts.notes import STORES, Found, Source
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall import snapshot
from orchestrator.settings.loading import Config
from orchestrator.store import projects, transcripts


@dataclass
class StoreImport:
    new_facts: dict[str, int] = field(default_factory=dict)  # By project.
    unplaced: list[str] = field(default_factory=list)


def import_store(
    here: ProjectMemory, config: Config, store: str, *, only_here: bool, dry_run: bool
) -> StoreImport:
    if store not in STORES:
        raise UsageError(f"{store!r} is not a store. Use one of: {', '.join(STORES)}.")
    guesses = {here.project.root, *(project.root for project in projects.known(here.db))}
    guesses |= {file.project_root for file in transcripts.known(here.db).values() if file.project_root}
    result = StoreImport()
    placed: dict[Project, list[Found]] = defaultdict(list)
    # All is read before anything is stored, so a store that fails half way changes nothing.
    for found in list(STORES[store](Source(config.general, sorted(guesses)))):
        if found.is_user_wide:
            placed[here.project].append(found)
        elif found.directory and os.path.isabs(found.directory) and "\0" not in found.directory:
            placed[Project.containing(found.directory)].append(found)
        else:
            result.unplaced.append(found.output.thread_id)
    for project, parts in placed.items():
        if (project == here.project or not only_here) and config.captures(project):
            memory = ProjectMemory(here.db, here.data_dir, project)
            result.new_facts[project.root] = sum(
                importing.store(
                    memory, [part.output], native=store, user_wide=part.is_user_wide, dry_run=dry_run
                )
                for part in parts
            )
            snapshot.write(memory, config)
    return result
