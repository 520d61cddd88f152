"""Which project each turn belongs to, in a session that moved between folders."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from orchestrator.hook.repository import working_tree
from orchestrator.project import Project
from orchestrator.store.transcripts import TranscriptFile
from orchestrator.transcripts.model import Turn


def project_at(cwd: str | None, file: TranscriptFile, first_project: Project) -> Project:
    """The project of a folder that the session stood in.

    An agent's `cd` into a plain subfolder is no move. The home folder is too wide for that rule.
    """
    if not cwd or cwd == file.cwd:
        return first_project
    starts = {file.cwd or first_project.root, first_project.root} - {os.path.realpath(Path.home())}
    is_below_the_start = any(Path(cwd).is_relative_to(start) for start in starts)
    is_in_a_repository = os.path.exists(os.path.join(working_tree(cwd), ".git"))
    return first_project if is_below_the_start and not is_in_a_repository else Project.containing(cwd)


class Attribution:
    def __init__(
        self, file: TranscriptFile, first_project: Project, captures: Callable[[Project, str | None], bool]
    ) -> None:
        self.projects: set[Project] = set()  # Those in which the turns seen so far were said.
        self._project_at = cache(lambda cwd: project_at(cwd, file, first_project))
        self._is_captured = cache(lambda cwd: not cwd or captures(self._project_at(cwd), cwd))

    def turns_of(self, wanted: Project | None, turns: Iterable[Turn]) -> Iterator[Turn]:
        """The turns of one project, or of all, without those said where capture is off.

        An exchange stays with the project of its prompt, wherever the agent goes to answer it.
        """
        project = None
        is_exchange_captured = True
        for turn in turns:
            if turn.role == "user" or project is None:
                project, is_exchange_captured = self._project_at(turn.cwd), self._is_captured(turn.cwd)
                self.projects.add(project)
            if wanted in (None, project) and is_exchange_captured and self._is_captured(turn.cwd):
                yield turn
