"""Opening a project's memory for one command or call."""

import os
import sqlite3
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING

from orchestrator.errors import AfterwordError
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.identity.resolver import Resolver
from orchestrator.memory import restoring
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL, Project
from orchestrator.recall.refresh import refresh
from orchestrator.store import revisions
from orchestrator.store.database import Database
from orchestrator.text.plain import NotUnicodeError

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config


def project_of(data_dir: DataDir, directory: str | os.PathLike[str]) -> Project:
    """A folder's project, without its memory. If the database cannot be used, it is what hooks last knew."""
    with suppress(AfterwordError, OSError, sqlite3.Error):
        restoring.settle(data_dir)
        if data_dir.database.stat().st_size:
            with closing(Database(data_dir.database)) as db:
                return Resolver(db, data_dir).containing(directory)
    root = Project.containing(directory).root
    return Project(root, json_files.read(data_dir.place(root)).get("id", ""))


@contextmanager
def opened(
    data_dir: DataDir,
    directory: str | os.PathLike[str],
    load_config: Callable[[], "Config"],
    *,
    reads_only: bool = False,
    warn: Callable[[str], None] = warnings.warn,
) -> Iterator[ProjectMemory]:
    """Open memory with the user's edits taken in, and refresh what hooks inject before and after."""
    with closing(open_database(data_dir)) as db:
        resolver = Resolver(db, data_dir)
        memory = ProjectMemory(db, data_dir, resolver.containing(directory))
        if db.is_read_only:
            if not reads_only:
                raise AfterwordError(
                    f"{data_dir.path} cannot be written from here. "
                    "In an agent's sandbox, ask to run this outside it."
                )
            yield memory
            return
        config = cache(load_config)
        resolver.survey()
        for each in (memory.shared, memory):
            try:
                reconcile(each)
            except NotUnicodeError as error:  # What changes the files reconciles again, and stops there.
                warn(f"{error}. Until then, that memory stays as it was.")
        refresh(memory, config)
        try:
            yield memory
        finally:
            resolver.survey()
            if not revisions.head(db, GLOBAL.id).written:
                reconcile(memory.shared)
            refresh(memory, config)
