"""For `doctor`: gets as far as a worker does before its first job, and says so. DATA CONFIG."""

import subprocess
import threading
from contextlib import closing

from orchestrator.agents.guard_client import GUARD
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.wake import DONE
from orchestrator.memory.database_repair import open_database
from orchestrator.worker.schedule import BackgroundSchedule


def main(data: str, config: str) -> None:
    """Open the database, the settings and the guard. `doctor` shows the last line of any traceback."""
    data_dir = DataDir(data, config)
    with closing(open_database(data_dir)) as db:
        BackgroundSchedule(data_dir, db, "hook", threading.Event())
    if subprocess.run(GUARD, stdin=subprocess.DEVNULL).returncode == 0:
        print(DONE)
