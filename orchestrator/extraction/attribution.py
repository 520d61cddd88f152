"""Which project each turn belongs to, in a session that moved between folders."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from orchestrator.hook.repository import working_tree
from orchestrator.project import Project
from orchestrator.store.transcripts import TranscriptFile
from orchestrator.transcripts.model import Turn


def project_at(
    cwd: str | None, file: TranscriptFile, first_project: Project, locate: Callable[[str], Project]
) -> Project:
    """The project of a folder that the session stood in.

    An agent's `cd` below the start is no move, unless it leads from a plain folder into a repository.
    The home folder is too wide for that rule.
    """
    if not cwd or cwd == file.cwd:
        return first_project
    starts = {file.cwd or first_project.root, first_project.root} - {os.path.realpath(Path.home())}
    is_below_the_start = any(Path(cwd).is_relative_to(start) for start in starts)
    enters_a_repository = _is_in_a_repository(cwd) and not _is_in_a_repository(first_project.root)
    return first_project if is_below_the_start and not enters_a_repository else locate(cwd)


def _is_in_a_repository(folder: str) -> bool:
    return os.path.exists(os.path.join(working_tree(folder), ".git"))


class Attribution:
    def __init__(
        self,
        file: TranscriptFile,
        first_project: Project,
        locate: Callable[[str], Project],
        captures: Callable[[Project, str | None], bool],
    ) -> None:
        self.projects: set[Project] = set()  # Those in which the turns seen so far were said.
        self._project_at = cache(lambda cwd: project_at(cwd, file, first_project, locate))
        self._is_captured = cache(lambda cwd: not cwd or captures(self._project_at(cwd), cwd))
        self._exchange: tuple[Project, bool] | None = None  # Its project, and whether that is captured.

    def belongs_to(self, wanted: Project | None, turn: Turn) -> bool:
        """Whether the next turn is to be read for one project, or for any. Call it for each turn in order.

        An exchange stays with the project of its prompt, wherever the agent goes to answer it.
        """
        if turn.role == "user" or self._exchange is None:
            self._exchange = self._project_at(turn.cwd), self._is_captured(turn.cwd)
            self.projects.add(self._exchange[0])
        project, is_exchange_captured = self._exchange
        return wanted in (None, project) and is_exchange_captured and self._is_captured(turn.cwd)
