"""Deciding which snapshots are out of date, and having them rebuilt.

Call `refresh` after anything that may have changed memory, the settings or the installation.
"""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from orchestrator.files import settings_mark
from orchestrator.hook import json_files
from orchestrator.memory.root import ProjectMemory
from orchestrator.recall import check_notices, notice, snapshot
from orchestrator.store import places, projects
from orchestrator.store.places import Place

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config


def refresh(memory: ProjectMemory, load_config: Callable[[], "Config"], *, is_urgent: bool = False) -> None:
    """Bring what sessions are told up to date, for this project and for global memory.

    A change to global memory, the settings or the installation reaches every other project too,
    unless a session is waiting (`is_urgent`). The settings are loaded only if something is rebuilt.
    """
    config = cache(load_config)
    wanted = [] if memory.project.is_global else [memory.project]
    if not _is_current(memory.shared) or not os.path.exists(memory.data_dir.dialects):
        if not is_urgent and _reaches_every_project(memory.shared, config()):
            wanted += projects.known(memory.db)
        _write_dialects(memory, config())
        snapshot.write(memory.shared, config())
    # The list grows, since a submodule's sessions get the rules of the repository around it.
    for project in wanted:
        wanted += [each for each in places.submodules(memory.db, project) if each not in wanted]
    for project in dict.fromkeys(wanted):
        for clone, place in places.clones(memory.db, project):
            _refresh_clone(replace(memory, project=clone), place, config)
    check_notices.queue_endings(memory)
    notice.hand_over_queue(memory)


def _write_dialects(memory: ProjectMemory, config: "Config") -> None:
    from orchestrator.settings import for_hooks  # Slow to import, like all of the settings.

    for_hooks.write(memory.data_dir, config.general)


def _refresh_clone(memory: ProjectMemory, place: Place | None, config: Callable[[], "Config"]) -> None:
    """Write one clone's snapshot, since its settings may differ, and the mark that hooks know it by."""
    file = memory.data_dir.place(memory.project.root)
    mark = {"fingerprint": place.fingerprint, "id": place.project_id} if place else {}
    is_current = _is_current(memory)
    if is_current and json_files.read(file) == mark:
        return
    with memory.db.transaction():
        if places.present_at(memory.db, memory.project.root) != place:  # It has changed hands meanwhile.
            return
        if not is_current:
            snapshot.write(memory, config())
        if mark:
            json_files.write(file, mark)


def _is_current(memory: ProjectMemory) -> bool:
    """Whether the snapshot needs no writing. It tells without the settings, which are slow to load."""
    if not memory.project.is_global and not projects.is_known(memory.db, memory.project):
        return True
    stored, data_dir = snapshot.read(memory), memory.data_dir
    return (
        stored.get("built_from") == snapshot.inputs(memory)
        and stored.get("settings") == settings_mark(data_dir.config_file)
        and stored.get("settings_stamp") == json_files.stamp(data_dir.settings_file)
        and snapshot.read_for_tools(memory).get("built_from") == stored["built_from"]
        and stored.get("stuck") == snapshot.stuck_notice(memory)
        and stored.get("stamps") == data_dir.stamps(memory.project.id)
    )


def _reaches_every_project(shared: ProjectMemory, config: "Config") -> bool:
    """Whether global memory, the command or the settings have changed since the last build."""
    stored, now = snapshot.read(shared), snapshot.inputs(shared)
    then = stored.get("built_from")
    if not isinstance(then, dict):  # There is no snapshot, or version 0.1 wrote it.
        return True
    return (
        then["global_version"] != now["global_version"]
        or (then["command"], then.get("tool_hosts")) != (now["command"], now["tool_hosts"])
        or stored.get("settings") != config.mark
    )
