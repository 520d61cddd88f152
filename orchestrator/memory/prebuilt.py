"""Writing the files from which hooks inject, since they may open neither the settings nor the database."""

import json
from pathlib import Path

from orchestrator.config import Config
from orchestrator.files import write_if_changed
from orchestrator.home import Home
from orchestrator.hook.places import Places
from orchestrator.memory import context
from orchestrator.memory.root import Memory
from orchestrator.store import capture, jobs, projects, revisions
from orchestrator.text import count


def write_general(home: Home, config: Config) -> None:
    content = {
        "every_n_turns": config.general.capture.every_n_turns,
        "enabled": config.general.recall.enabled,
        "folders": [[str(folder), settings.recall.enabled] for folder, settings in config.by_folder()],
    }
    write_if_changed(Path(Places(str(home.data)).general), json.dumps(content))


def write(memory: Memory, config: Config) -> None:
    if not projects.is_known(memory.db, memory.project):
        return
    recall = config.for_project(memory.project).recall
    # In a transaction, or a slow writer could replace a newer file with an older one.
    with memory.db.transaction():
        content: dict[str, object] = {
            "root": memory.project.root,
            "stuck": _stuck(memory),
            "changed": _changed(memory),
        }
        if recall.enabled:
            built = context.build(memory, recall.max_bytes)
            content |= {"text": built.text, "lines": built.lines, "update": built.update}
        write_if_changed(Path(Places(str(memory.home.data)).recall(memory.project.root)), json.dumps(content))


def _stuck(memory: Memory) -> dict[str, object] | None:
    stuck = [job for job in jobs.unfinished(memory.db, memory.project.id) if job.stuck_since]
    if not stuck or capture.is_paused(memory.db, memory.project.id):
        return None
    oldest = min(stuck, key=lambda job: job.stuck_since or 0)
    line = f"Work has been stuck for over a day ({oldest.reason}); `afterword status` says why."
    return {"since": oldest.stuck_since, "line": line}


def _changed(memory: Memory) -> dict[str, object] | None:
    """The user needs no word of their own edits."""
    last = revisions.last_by_agent(memory.db, memory.project.id)
    if last is None:
        return None
    added, retired = revisions.tally(memory.db, memory.project.id, last.number)
    if not added and not retired:
        return None
    line = f"Memory was updated: {count(added, 'fact')} added, {retired} retired. See {memory.root}/MEMORY.md"
    return {"revision": last.number, "line": line}
