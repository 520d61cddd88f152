"""`import --from`: a host's own memory, each part into its own project."""

import os
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from orchestrator.errors import JobError, UsageError
from orchestrator.extraction import importing
from orchestrator.hosts.reader import open_transcript
from orchestrator.hosts.registry import WITH_NOTES, host
from orchestrator.hosts.stores import NoteSearch, StoredNote
from orchestrator.identity.resolver import Resolver
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.recall.refresh import refresh
from orchestrator.settings.loading import Config
from orchestrator.settings.schema import Agent
from orchestrator.store import places, projects, transcripts


@dataclass
class StoreImport:
    new_facts: dict[str, int] = field(default_factory=dict)  # By project.
    unplaced: list[str] = field(default_factory=list)


def import_store(
    here: ProjectMemory, config: Config, store: str, *, only_here: bool, dry_run: bool
) -> StoreImport:
    """Import each note of a host into the project that it is about."""
    read_notes = host(store).notes
    if read_notes is None:
        raise UsageError(f"{store!r} is not a store. Use one of: {', '.join(WITH_NOTES)}.")
    folders = {here.project.root, *(project.root for project in projects.known(here.db))}
    folders |= {file.project_root for file in transcripts.known(here.db).values() if file.project_root}
    folders |= {place.path for place in places.every(here.db)}
    result, resolver = StoreImport(), Resolver(here.db, here.data_dir)
    placed: dict[Project, list[StoredNote]] = defaultdict(list)
    search = NoteSearch(store, config.general.agents.get(store, Agent()), sorted(folders), _directory_of)
    # All is read before anything is stored, so a store that fails half way changes nothing.
    for note in list(read_notes(search)):
        if note.is_user_wide:
            placed[here.project].append(note)
        elif note.directory and os.path.isabs(note.directory) and "\0" not in note.directory:
            project = resolver.containing(note.directory, partial(_written_at, note))
            if config.captures(project):
                placed[project].append(note)
        else:
            result.unplaced.append(_output(note).thread_id)
    for project, notes in placed.items():
        if (project == here.project or not only_here) and config.captures(project):
            memory = ProjectMemory(here.db, here.data_dir, project)
            result.new_facts[project.root] = sum(
                importing.store(
                    memory, [_output(note)], host=store, user_wide=note.is_user_wide, dry_run=dry_run
                )
                for note in notes
            )
            refresh(memory, lambda: config)
    return result


def _written_at(note: StoredNote) -> float:
    return note.updated_at or time.time()


def _directory_of(transcript: Path) -> str | None:
    try:
        return open_transcript(transcript).header.cwd
    except JobError:
        return None


def _output(note: StoredNote) -> importing.Stage1Output:
    return importing.Stage1Output(
        thread_id=note.thread_id,
        rollout_summary=note.summary,
        raw_memory=note.text,
        source_updated_at=note.updated_at,
    )
