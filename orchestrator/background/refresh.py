"""Takes in the user's edits for a hook that has seen them: DATA CONFIG PROJECT_ROOT."""

import os
import sys
from contextlib import closing
from pathlib import Path

from orchestrator.background.live_config import settings_in_force
from orchestrator.home import Home
from orchestrator.memory import prebuilt
from orchestrator.memory.reconcile import reconcile
from orchestrator.memory.root import Memory
from orchestrator.project import Project
from orchestrator.store.database import Database


def main(data: str, config: str, root: str) -> None:
    """Faults, such as a missing database, are left for the worker to deal with and report."""
    os.umask(0o077)
    home = Home(Path(data), Path(config))
    if not home.database.stat().st_size:
        return
    settings = settings_in_force(home)[0]
    with closing(Database(home.database)) as db:
        memory = Memory(db, home, Project(root))
        for each in (memory.shared, memory):
            reconcile(each)
            prebuilt.write(each, settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
