"""Writing the files from which hooks inject, since they may open neither the settings nor the database."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.files import settings_mark, write_if_changed
from orchestrator.hook import injection, json_files
from orchestrator.hook.repository import working_tree
from orchestrator.memory import daily_log, skills
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL
from orchestrator.recall import export, ranking
from orchestrator.store import capture, jobs, projects, revisions
from orchestrator.store.installation import Installation
from orchestrator.text.plain import count

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config
    from orchestrator.settings.schema import Settings


def write_all(memory: ProjectMemory, config: "Config") -> None:
    """After a change that may reach every project: to global memory, or to the settings."""
    write(memory.shared, config)
    for project in projects.known(memory.db):
        write(ProjectMemory(memory.db, memory.data_dir, project), config)


def _file(memory: ProjectMemory) -> str:
    return (
        memory.data_dir.general if memory.project.is_global else memory.data_dir.recall(memory.project.root)
    )


def _inputs(memory: ProjectMemory) -> list[object]:
    """All that a file is built from. Entries fade by the day; every other change is counted."""
    versions = [projects.version(memory.db, each) for each in (memory.project, GLOBAL)]
    return [*versions, int(time.time() // 86_400), Installation.load(memory.data_dir).command]


def is_current(memory: ProjectMemory) -> bool:
    """Then a command need not load the settings, which takes longer than all else that it does."""
    if not memory.project.is_global and not projects.is_known(memory.db, memory.project):
        return True
    content = json_files.read(_file(memory))
    now = {
        "built_from": _inputs(memory),
        "settings": settings_mark(memory.data_dir.config_file),
        "settings_stamp": json_files.stamp(memory.data_dir.settings_file),
        "stuck": _stuck(memory),
        "stamps": _stamps(memory),
    }
    return all(content.get(name) == value for name, value in now.items())


def _stamps(memory: ProjectMemory) -> dict[str, object]:
    return memory.data_dir.stamps(memory.project.id)


def _is_unedited(memory: ProjectMemory) -> bool:
    try:
        return all(each.read_disk() == each.head_files() for each in (memory, memory.shared))
    except OSError:
        return False


def budget(memory: ProjectMemory) -> dict[str, int] | None:
    """The limits, if the settings are known to load."""
    general = json_files.read(_file(memory.shared))
    return (
        general["budget"] if general.get("settings") == settings_mark(memory.data_dir.config_file) else None
    )


def reaches_all(memory: ProjectMemory, config: "Config") -> bool:
    """Whether global memory, the settings or the command have changed since the last build."""
    general = json_files.read(_file(memory.shared))
    then, now = general.get("built_from") or [None], _inputs(memory.shared)
    return general.get("settings") != config.mark or (then[0], then[-1]) != (now[0], now[-1])


def _for_hooks(settings: "Settings") -> dict[str, object]:
    return settings.recall.model_dump() | {"every_n_turns": settings.capture.every_n_turns}


def _settings_stamp(memory: ProjectMemory, config: "Config") -> list[int] | None:
    """None if the file has changed since it was loaded. A file that does not load has been seen, too."""
    file = memory.data_dir.config_file
    stamp = json_files.stamp(str(file))
    return stamp if config.file != file or config.mark == settings_mark(file) else None


def write(memory: ProjectMemory, config: "Config") -> None:
    """Global memory's file serves each project that has none of its own."""
    project = memory.project
    if not project.is_global and not projects.is_known(memory.db, project):
        return
    settings = config.general if project.is_global else config.for_project(project)
    recall = settings.recall
    # In a transaction, or a slow writer could replace a newer file with an older one.
    with memory.db.transaction():
        content = json_files.read(_file(memory))
        if (content.get("built_from"), content.get("max_bytes")) != (_inputs(memory), recall.max_bytes):
            content = ranking.build(memory, recall.max_bytes)
            content |= {"built_from": _inputs(memory), "changed": _changed(memory)}
            daily_log.update(memory, takes_new=settings.consolidate.schedule == "daily_log")
            export.refresh(memory)
            skills.withdraw_outdated(memory, skills.of(memory, memory.head_files()))
        content |= {"root": project.root, "id": project.id, "settings": config.mark, "stuck": _stuck(memory)}
        content |= _for_hooks(settings) | {"settings_stamp": _settings_stamp(memory, config)}
        stamps = _stamps(memory)  # Before the files are read, so that an edit made meanwhile is not missed.
        if content.get("stamps") != stamps:
            content["stamps"] = stamps if _is_unedited(memory) else None
        if project.is_global:
            content["budget"] = settings.budget.model_dump()
            content["folders"] = [[str(folder), _for_hooks(each)] for folder, each in config.by_folder()]
        write_if_changed(Path(_file(memory)), json.dumps(content))


def injected_text(memory: ProjectMemory, directory: Path) -> str:
    """What the hook would give a session that starts there now."""
    recall = injection.prebuilt(memory.data_dir, memory.project.root)
    return injection.compose(recall, (working_tree(str(directory)), memory.project.root))[0]


def _stuck(memory: ProjectMemory) -> dict[str, object] | None:
    stuck = [job for job in jobs.unfinished(memory.db, memory.project.id) if job.stuck_since]
    if not stuck or capture.is_paused(memory.db, memory.project.id):
        return None
    oldest = min(stuck, key=lambda job: job.stuck_since or 0)
    line = f"Work has been stuck for over a day ({oldest.reason}); `afterword status` says why."
    return {"since": oldest.stuck_since, "line": line}


def _changed(memory: ProjectMemory) -> dict[str, object] | None:
    """The user needs no word of their own edits."""
    last = revisions.last_by_agent(memory.db, memory.project.id)
    if last is None:
        return None
    added, retired = revisions.tally(memory.db, memory.project.id, last.number)
    if not added and not retired:
        return None
    line = f"Memory was updated: {count(added, 'fact')} added, {retired} retired."
    return {"revision": last.number, "line": f"{line} See `afterword history {last.number}`."}
