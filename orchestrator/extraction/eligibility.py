"""Whether a session may be read, and whether it has been, as far as can be told without opening it."""

import os
from functools import cache
from typing import Literal

from orchestrator.agents.runtime import Runtime
from orchestrator.extraction.catalog import Catalog
from orchestrator.extraction.selected import Selected, reader_of
from orchestrator.hook.data_dir import DataDir
from orchestrator.project import Project
from orchestrator.store import erasure, transcripts
from orchestrator.store.database import Database
from orchestrator.store.transcripts import TranscriptFile

SkipReason = Literal[
    "empty",
    "subagent",
    "headless",
    "forgotten",
    "own_session",
    "private",
    "capture_disabled",
    "transcript_missing",
    "unknown_format",
    "unreadable",
    "convert_failed",
]


def is_private(data_dir: DataDir, file: TranscriptFile) -> bool:
    """Whether a hook saw AFTERWORD_PRIVATE in this session."""
    return any(os.path.exists(data_dir.private(name)) for name in (file.thread_id, file.path))


class Eligibility:
    def __init__(self, runtime: Runtime, db: Database, catalog: Catalog) -> None:
        self._runtime, self._db, self._catalog = runtime, db, catalog
        # Clones are equal, but their settings may differ. So the answers are kept by folder too.
        self._captures = cache(lambda folders, project, cwd: runtime.config.captures(project, cwd))
        self._is_agents_folder = cache(runtime.data_dir.is_agents_folder)
        self._reader = cache(
            lambda folders, project, host: reader_of(runtime.agents(project, "extract", host)[0])
        )

    def captures(self, project: Project, cwd: str | None) -> bool:
        return self._captures(project.folders, project, cwd)

    def is_unchanged_since_read(self, selected: Selected) -> bool:
        """Whether the session has the stamp with which it was read to its end for this project."""
        file = selected.file
        read_by = file.read_by if file.read_for == selected.project.id else None
        if selected.share == "later":
            read_by = self._catalog.reader_of_visit(file, selected.project)
        if read_by in (None, "model"):
            return read_by == "model"
        return transcripts.covers(
            read_by, self._reader(selected.project.folders, selected.project, file.host)
        )

    def reason_to_skip(self, selected: Selected, *, is_asked_for: bool) -> SkipReason | None:
        """Why a session is not to be read. A headless one is read if the user or a job asks for it."""
        file = selected.file
        if file.kind == "empty":
            return "empty"
        if file.kind == "subagent":
            return "subagent"
        if erasure.is_session_forgotten(self._db, file.thread_id):
            return "forgotten"
        if file.cwd and self._is_agents_folder(file.cwd):
            return "own_session"
        if is_private(self._runtime.data_dir, file):
            return "private"
        if not self.captures(selected.project, selected.folder):
            return "capture_disabled"
        is_wanted = is_asked_for or self._runtime.config.for_project(selected.project).capture.headless
        return "headless" if file.kind == "headless" and not is_wanted else None
