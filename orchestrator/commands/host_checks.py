"""The checks that every host gets, around those of its own. They launch no model."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from orchestrator.agents.choice import find_executable, program
from orchestrator.commands.round_trip import round_trip
from orchestrator.errors import AfterwordError
from orchestrator.hosts.checks import Checks, Finding
from orchestrator.hosts.edits.base import InstalledHook
from orchestrator.hosts.edits.plan import installed_hooks
from orchestrator.hosts.registry import host
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.for_hooks import dialect
from orchestrator.settings.schema import Agent
from orchestrator.store import events
from orchestrator.text.lists import in_words

# Version 0.1 did not install these, and works without them. So their lack is no problem.
_LATER_HOOKS = {"before_call": "checks", "after_call": "reminders", "subagent": "rules for subagents"}


def checks_for(name: str, agent: Agent, memory: ProjectMemory, folder: Path) -> Checks:
    """A host's checks, for a session that would start in this folder."""
    executable = find_executable(agent, "extract")
    root = Path(memory.project.root)
    return host(name).checks(name, agent, executable, folder, root, memory.data_dir.empty_workspace)


def of_program(checks: Checks) -> Iterator[Finding]:
    """Check that we could launch it."""
    if checks.executable is None:
        yield checks.finding("version", "not on PATH", f"Install it, or set agents.{checks.host}.executable.")
        return
    code, said = checks.ask("--version")
    if code == 0 and (version := re.search(r"\d+\.\d\S*(?<!\.)", said)):
        yield checks.finding("version", version[0])
    else:
        yield checks.finding("version", said, "Install it again.")
    yield from checks.of_program()


def of_own_programs(checks: Checks) -> Iterator[Finding]:
    """Check that the programs which a user's YAML names are there. No flag is known to be safe to try."""
    agent, programs = checks.agent, {}
    for stage in ("extract", "consolidate"):
        if name := program(agent, stage):
            programs[f"{stage}.argv"] = name, find_executable(agent, stage)
    if agent.transcripts and agent.transcripts.convert:
        name = os.path.expanduser(agent.transcripts.convert[0])
        programs["transcripts.convert"] = name, shutil.which(name)
    for setting, (name, path) in programs.items():
        fix = None if path else f"Install it, or change agents.{checks.host}.{setting}."
        yield checks.finding("program", f"{setting} runs {path or f'{name}, which is not on PATH'}", fix)


def of_hooks(checks: Checks, memory: ProjectMemory) -> Iterator[Finding]:
    """Check that its sessions reach us."""
    try:
        installed = installed_hooks(checks.host, checks.agent)
    except (ValueError, AfterwordError, OSError, RecursionError) as error:
        installed = []
        found = f"{checks.settings_file} does not parse: {error}"
        hooks = checks.finding("hooks", found, "Mend it, and run `afterword install`.")
    else:
        hooks = _entries(checks, installed)
    yield hooks
    if not hooks.fix and (missing := _missing(checks, installed)):
        lacks = in_words(dict.fromkeys(_LATER_HOOKS[kind] for kind in missing.values()), "and")
        yield checks.finding(
            "tool hooks", f"its sessions miss {lacks}; `afterword install {checks.host}` adds them"
        )
    yield from checks.of_hooks(are_enabled=not hooks.fix)
    for command in dict.fromkeys(hook.command for hook in installed):
        yield _round_trip(checks, command, memory)
    last: dict[str, events.Event] = {"last capture": "captured", "last injection": "injected"}
    for check, event in last.items():
        yield checks.finding(check, events.last_time(memory.db, event, checks.host) or "none yet")


def _missing(checks: Checks, installed: list[InstalledHook]) -> dict[str, str]:
    """The kind of each event that lacks our hook, by the host's name for it."""
    assert checks.agent.hooks
    present, kinds = {hook.event for hook in installed}, dialect(checks.host, checks.agent).events
    return {event: kinds.get(event, "") for event in checks.agent.hooks.events if event not in present}


def _entries(checks: Checks, installed: list[InstalledHook]) -> Finding:
    """Whether each event that memory needs has our hook, and nothing switches it off."""
    if missing := [event for event, kind in _missing(checks, installed).items() if kind not in _LATER_HOOKS]:
        found = f"missing for {', '.join(missing)}" if installed else "not installed"
        return checks.finding("hooks", found, f"Run `afterword install {checks.host}`.")
    if switch := checks.hook_switch():
        return checks.finding("hooks", f"switched off by {switch.setting} in {switch.file}", switch.fix)
    return checks.finding("hooks", "installed")


def _round_trip(checks: Checks, command: str, memory: ProjectMemory) -> Finding:
    try:
        return checks.finding("round trip", round_trip(dialect(checks.host, checks.agent), command, memory))
    except AfterwordError as error:
        fix = f"Run `afterword install {checks.host}`. If that is not enough, install Afterword again."
        return checks.finding("round trip", str(error), fix)
