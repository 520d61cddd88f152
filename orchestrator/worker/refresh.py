"""For a hook that has seen edits, or a repository that it does not know: DATA CONFIG FOLDER."""

from contextlib import closing, suppress

from orchestrator.hook.data_dir import DataDir
from orchestrator.identity.resolver import Resolver
from orchestrator.memory.database_repair import open_database
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall.refresh import refresh
from orchestrator.settings.live import settings_in_force


def main(data: str, config: str, folder: str) -> None:
    """Take in the edits and refresh this project alone, since a session is waiting.

    Faults are left for the worker to report.
    """
    data_dir = DataDir(data, config)
    settings = settings_in_force(data_dir)[0]
    with closing(open_database(data_dir)) as db:
        memory = ProjectMemory(db, data_dir, Resolver(db, data_dir).containing(folder))
        for scope in (memory.shared, memory):
            with suppress(OSError):  # The session is still given what the database holds.
                reconcile(scope)
        refresh(memory, lambda: settings, is_urgent=True)
