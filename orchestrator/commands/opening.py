"""Opening a project's memory for one command or call."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL, Project
from orchestrator.recall.refresh import refresh
from orchestrator.store import revisions
from orchestrator.text.plain import NotUnicodeError

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config


@contextmanager
def opened(
    data_dir: DataDir,
    project: Project,
    load_config: Callable[[], "Config"],
    *,
    reads_only: bool = False,
    warn: Callable[[str], None] = warnings.warn,
) -> Iterator[ProjectMemory]:
    """Open memory with the user's edits taken in, and refresh what hooks inject before and after."""
    with closing(open_database(data_dir)) as db:
        memory = ProjectMemory(db, data_dir, project)
        if db.is_read_only:
            if not reads_only:
                raise AfterwordError(
                    f"{data_dir.path} cannot be written from here. "
                    "In an agent's sandbox, ask to run this outside it."
                )
            yield memory
            return
        config = cache(load_config)
        for each in (memory.shared, memory):
            try:
                reconcile(each)
            except NotUnicodeError as error:  # What changes the files reconciles again, and stops there.
                warn(f"{error}. Until then, that memory stays as it was.")
        refresh(memory, config)
        try:
            yield memory
        finally:
            if not revisions.head(db, GLOBAL.id).written:
                reconcile(memory.shared)
            refresh(memory, config)
