"""`watch`: the pipeline in the foreground, again and again, for hosts without hooks."""

import time
from collections.abc import Callable
from contextlib import closing

from orchestrator.agents.runtime import cancelled_by_signals
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory.database_repair import open_database
from orchestrator.settings.live import settings_in_force
from orchestrator.store.installation import Installation
from orchestrator.worker.schedule import BackgroundSchedule


def watch(data_dir: DataDir, interval: float, progress: Callable[[str], None], *, once: bool) -> None:
    """Do what is due every `interval` seconds, until a signal comes."""
    settings_in_force(data_dir)  # Settings that never loaded are refused before anything is written.
    installation = Installation.load(data_dir)
    installation.watched_since = installation.watched_since or time.time()
    installation.save(data_dir)
    with cancelled_by_signals() as cancelled:
        if not once:
            progress(f"Watching every {interval:g} s. Ctrl-C stops it; `afterword status` shows what waits.")
        while not cancelled.is_set():
            with closing(open_database(data_dir)) as db:  # Anew each time: a recovery replaces the file.
                BackgroundSchedule(data_dir, db, "watch", cancelled, progress).run()
            if once:
                return
            cancelled.wait(interval)
