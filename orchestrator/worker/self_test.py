"""For `doctor`: gets as far as a worker does before its first job, and says so. DATA CONFIG."""

import subprocess
from contextlib import closing

from orchestrator.agents.guard_client import GUARD
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.wake import DONE
from orchestrator.memory.database_repair import open_database
from orchestrator.worker.schedule import Scheduler


def main(data: str, config: str) -> None:
    """A fault ends it with a traceback, whose last line `doctor` shows."""
    data_dir = DataDir(data, config)
    with closing(open_database(data_dir)) as db:
        Scheduler(data_dir, db, None)
    if subprocess.run(GUARD, stdin=subprocess.DEVNULL).returncode == 0:
        print(DONE)
