"""One session, chosen to be read for one project."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from orchestrator.agents import accounts
from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.hosts.keepers import Keepers
from orchestrator.project import Project
from orchestrator.settings.loading import BUILTIN
from orchestrator.store.jobs import JobKey
from orchestrator.store.transcripts import Reader, TranscriptFile
from orchestrator.transcripts.transcript import Transcript

# Which turns are the project's: those said in it, as the session's first project or a later one, or all.
Share = Literal["first", "later", "whole"]


@dataclass(frozen=True)
class Selected:
    file: TranscriptFile
    project: Project
    modified_at: float
    keepers: Keepers = field(compare=False)
    is_named: bool = False
    is_live: bool = False  # Its newest part is left for later.
    share: Share = "first"

    @property
    def job_key(self) -> JobKey:
        return JobKey(self.project.id, "extract", self.file.thread_id)

    @property
    def folder(self) -> str | None:
        """The folder in which it began, if its share of the turns began there."""
        return None if self.share == "later" else self.file.cwd

    @cached_property
    def began_at(self) -> float:
        """The time of its first turn. The file's own time changes when it is copied."""
        with suppress(JobError, OSError, StopIteration):  # Its job will report a bad file.
            return next(self.open().turns()).at
        return self.modified_at

    def route(self, runtime: Runtime) -> accounts.Route:
        """Which agents may read it: its own host and account, unless the user names another agent."""
        origins = [self.file.origin] if self.file.origin else []
        return accounts.route(runtime, self.project, "extract", self.file.host, origins)

    def open(self) -> Transcript:
        """The session's transcript, wherever its host keeps it."""
        return self.keepers.open(self.file.path, self.file.origin)

    def stamp(self) -> str:
        """The session's stamp as of now. Take it before reading, so that no later turn counts as read."""
        status = self.keepers.status(self.file.path, self.file.origin)
        if status is None:
            raise JobError("io_error", f"{self.file.path} is gone.")
        return status.stamp


def reader_of(agent: str) -> Reader:
    """Which kind of reading an agent gives."""
    return "builtin" if agent == BUILTIN else "model"


def by_lineage(sessions: Iterable[Selected]) -> list[list[Selected]]:
    """Group the sessions that must be read one after another.

    Forks share a history, which would be paid for twice. Files with one session id share a job.
    """
    ordered = list(sessions)
    group_of = list(range(len(ordered)))
    first_with: dict[tuple[Project, str], int] = {}
    for place, selected in enumerate(ordered):
        for name in (selected.file.lineage, selected.file.thread_id):
            earlier, own = group_of[first_with.setdefault((selected.project, name), place)], group_of[place]
            if earlier != own:
                group_of = [earlier if group == own else group for group in group_of]
    groups: dict[int, list[Selected]] = {}
    for group, selected in zip(group_of, ordered, strict=True):
        groups.setdefault(group, []).append(selected)
    return list(groups.values())
