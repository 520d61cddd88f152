"""Writing the files from which hooks inject, since they may open neither the settings nor the database."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.files import settings_mark, write_if_changed
from orchestrator.hook import injection, json_files, snapshots
from orchestrator.hook.repository import working_tree
from orchestrator.hook.snapshot_shape import Budget, BuiltFrom, HookSettings, Snapshot, Stuck
from orchestrator.memory import daily_log, skills
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import GLOBAL
from orchestrator.recall import contents, export, notice
from orchestrator.store import capture, jobs, projects, safeguards
from orchestrator.store.installation import Installation

if TYPE_CHECKING:
    from orchestrator.settings.loading import Config
    from orchestrator.settings.schema import Settings


def _file(memory: ProjectMemory) -> str:
    return (
        memory.data_dir.general if memory.project.is_global else memory.data_dir.recall(memory.project.root)
    )


def read(memory: ProjectMemory) -> Snapshot:
    return snapshots.read_snapshot(_file(memory))


def read_for_tools(memory: ProjectMemory) -> Snapshot:
    return snapshots.read_snapshot(memory.data_dir.for_tools(_file(memory)))


def inputs(memory: ProjectMemory) -> BuiltFrom:
    """What a snapshot would be built from now."""
    installation = Installation.load(memory.data_dir)
    return BuiltFrom(
        version=projects.version(memory.db, memory.project),
        global_version=projects.version(memory.db, GLOBAL),
        outer_versions={each.project.id: projects.version(each.db, each.project) for each in memory.outer},
        command=installation.command,
        tool_hosts=installation.tool_hosts,
        day=int(time.time() // 86_400),
    )


def _is_unedited(memory: ProjectMemory) -> bool:
    try:
        return all(each.read_disk() == each.head_files() for each in (memory, memory.shared))
    except OSError:
        return False


def budget(memory: ProjectMemory) -> Budget | None:
    """The limits, if the settings are known to load."""
    general = read(memory.shared)
    return (
        general["budget"] if general.get("settings") == settings_mark(memory.data_dir.config_file) else None
    )


def budget_in(settings: "Settings") -> Budget:
    return Budget(runs_per_day=settings.budget.runs_per_day, tokens_per_day=settings.budget.tokens_per_day)


def _for_hooks(settings: "Settings") -> HookSettings:
    return HookSettings(
        enabled=settings.recall.enabled,
        max_bytes=settings.recall.max_bytes,
        per_prompt=settings.recall.per_prompt,
        tool_calls=settings.recall.tool_calls,
        subagents=settings.recall.subagents,
        every_n_turns=settings.capture.every_n_turns,
    )


def _settings_stamp(memory: ProjectMemory, config: "Config") -> list[int] | None:
    """The stamp of the settings file; None if it has changed since it was loaded.

    A file that does not load has been seen, too.
    """
    file = memory.data_dir.config_file
    stamp = json_files.stamp(str(file))
    return stamp if config.file != file or config.mark == settings_mark(file) else None


def write(memory: ProjectMemory, config: "Config") -> None:
    """Write a project's snapshot. Global memory's serves each project that has none of its own."""
    project = memory.project
    if not project.is_global and not projects.is_known(memory.db, project):
        return
    settings = config.general if project.is_global else config.for_project(project)
    max_bytes = settings.recall.max_bytes
    # In a transaction, or a slow writer could replace a newer file with an older one.
    with memory.db.transaction():
        tools_file = memory.data_dir.for_tools(_file(memory))
        snapshot, for_tools = read(memory), read_for_tools(memory)
        built_from = inputs(memory)
        if any(
            (each.get("built_from"), each.get("max_bytes")) != (built_from, max_bytes)
            for each in (snapshot, for_tools)
        ):
            snapshot, for_tools = contents.build(memory, max_bytes)
            snapshot["changed"] = notice.untold(memory)
            notice.queue_review_count(memory)
            _update_other_copies(memory, settings)
        common = Snapshot(root=project.root, id=project.id, built_from=built_from)
        common = {**common, **_for_hooks(settings)}
        if project.is_global:
            common["folders"] = [(str(folder), _for_hooks(each)) for folder, each in config.by_folder()]
        triggered = map(bytes.decode, for_tools.pop("triggered", []))
        write_if_changed(Path(tools_file), "\n".join([json.dumps(for_tools | common), *triggered]))
        snapshot = {
            **snapshot,
            **common,
            "tool_hosts": built_from["tool_hosts"],
            "settings": config.mark,
            "settings_stamp": _settings_stamp(memory, config),
            "stuck": stuck_notice(memory),
        }
        # Before the files are read, so that an edit made meanwhile is not missed.
        stamps = memory.data_dir.stamps(project.id)
        if snapshot.get("stamps") != stamps:
            snapshot["stamps"] = stamps if _is_unedited(memory) else None
        if project.is_global:
            snapshot["budget"] = budget_in(settings)
        write_if_changed(Path(_file(memory)), json.dumps(snapshot))


def _update_other_copies(memory: ProjectMemory, settings: "Settings") -> None:
    """Update what follows memory as a snapshot does: private marks, the daily log, exports and skills."""
    safeguards.save_private_marks(memory.db, memory.project.id)
    daily_log.update(memory, takes_new=settings.consolidate.schedule == "daily_log")
    export.update_files(memory)
    skills.withdraw_outdated(memory, skills.of(memory, memory.head_files()))


def injected_text(memory: ProjectMemory, directory: Path) -> str:
    """What the hook would give a session that starts there now."""
    snapshot = snapshots.load(memory.data_dir, memory.project.root)
    return injection.opening_text(snapshot, (working_tree(str(directory)), memory.project.root))


def stuck_notice(memory: ProjectMemory) -> Stuck | None:
    """What to tell the user about the job that has been stuck the longest."""
    stuck = [job for job in jobs.unfinished(memory.db, memory.project.id) if job.stuck_since]
    if not stuck or capture.is_paused(memory.db, memory.project.id):
        return None
    oldest = min(stuck, key=lambda job: job.stuck_since or 0)
    line = f"Work has been stuck for over a day ({oldest.reason}); `afterword status` says why."
    return {"since": oldest.stuck_since or 0, "line": line}
