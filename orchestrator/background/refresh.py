"""Takes in the user's edits for a hook that has seen them: DATA CONFIG PROJECT_ROOT."""

from contextlib import closing
from pathlib import Path

from orchestrator.background.live_config import settings_in_force
from orchestrator.home import Home
from orchestrator.memory import prebuilt
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.recovery import open_database
from orchestrator.memory.root import Memory
from orchestrator.project import Project


def main(data: str, config: str, root: str) -> None:
    """Not through `opened`, which rebuilds every project after a global edit: a session is waiting.

    Faults are left for the worker to report.
    """
    home = Home(Path(data), Path(config))
    settings = settings_in_force(home)[0]
    with closing(open_database(home)) as db:
        memory = Memory(db, home, Project(root))
        for each in (memory.shared, memory):
            reconcile(each)
            prebuilt.write(each, settings)
