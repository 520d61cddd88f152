"""Deciding which snapshots are out of date, and having them rebuilt.

Call `refresh` after anything that may have changed memory, the settings or the installation.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import snapshot
from orchestrator.store import projects

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config


def refresh(memory: ProjectMemory, load_config: Callable[[], "Config"], *, is_urgent: bool = False) -> None:
    """Bring what sessions are told up to date, for this project and for global memory.

    A change to global memory, the settings or the installation reaches every other project too,
    unless a session is waiting (`is_urgent`). The settings are loaded only if something is rebuilt.
    """
    config = cache(load_config)
    scopes = [memory.shared, memory]
    if not is_urgent and not snapshot.is_current(memory.shared) and snapshot.reaches_all(memory, config()):
        scopes += [ProjectMemory(memory.db, memory.data_dir, each) for each in projects.known(memory.db)]
    for scope in dict.fromkeys(scopes):
        if not snapshot.is_current(scope):
            snapshot.write(scope, config())
