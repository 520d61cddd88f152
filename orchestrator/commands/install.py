"""`install` and `uninstall`. Each host's changes are planned in full, and only then written."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from orchestrator.agents.choice import find_executable
from orchestrator.commands.opening import opened
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.files import require_replaceable
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.hosts.edits import entries, plan
from orchestrator.hosts.edits.base import Change, Setup
from orchestrator.hosts.registry import WITH_HOOKS, host
from orchestrator.recall import export
from orchestrator.settings import for_hooks
from orchestrator.settings.live import LiveConfig, settings_in_force
from orchestrator.settings.loading import Config
from orchestrator.settings.schema import Agent, Settings
from orchestrator.store import capture, safeguards
from orchestrator.store.database import require_capable_sqlite
from orchestrator.store.installation import Installation
from orchestrator.text.lists import in_words

Action = Literal["install", "uninstall"]


class HostResultJson(TypedDict):
    tool: str
    changed: list[str]
    error: str | None
    diff: NotRequired[str]


@dataclass(frozen=True)
class HostResult:
    """What was changed for one host, or why nothing was."""

    host: str
    changed: list[str] = field(default_factory=list)
    error: str | None = None
    diff: str | None = None  # Only in a dry run.

    def as_json(self) -> HostResultJson:
        result = HostResultJson(tool=self.host, changed=self.changed, error=self.error)
        if self.diff is not None:
            result["diff"] = self.diff
        return result


@dataclass(frozen=True)
class Installed:
    hosts: list[HostResult]
    is_live: bool  # Whether any host now has the hooks.
    left_to_do: list[str]  # By the user.


@dataclass(frozen=True)
class Uninstalled:
    hosts: list[HostResult]
    exported_files: list[Path]  # Those that keep a block from `export`.


def install(
    data_dir: DataDir,
    config: Config,
    names: list[str],
    *,
    mcp: bool,
    dry_run: bool,
    report: Callable[[list[HostResult]], None],
    warn: Callable[[str], None],
) -> Installed:
    """Add the hooks to the named hosts, or to all that are found.

    `report` hears of the changed files before memory is opened, which can still fail.
    """
    require_capable_sqlite()
    chosen = _checked_names(names, for_hooks.with_hooks(config.general)) or detect(config.general)
    if not chosen:
        raise AfterwordError(f"None of {in_words(WITH_HOOKS, 'and')} was found. Install one, or name it.")
    setups = [Setup(name, config.general.agents[name], data_dir, mcp) for name in chosen]
    if not dry_run:  # Before the hooks, which read it.
        for_hooks.write(data_dir, config.general)
    results = [_change_host("install", setup, dry_run=dry_run) for setup in setups]
    report(results)
    done = [host(result.host) for result in results if not result.error]
    if dry_run or not done:
        return Installed(results, is_live=False, left_to_do=[])
    LiveConfig(data_dir).current()  # This keeps a copy of the settings, for the day that they break.
    with opened(data_dir, Path.cwd(), lambda: config, warn=warn) as memory:
        capture.note_environment(memory.db, "", provider_environment(data_dir))
    left_to_do = [each.after_install for each in done if each.after_install]
    if own := [each.name for each in done if mcp and each.name not in WITH_HOOKS]:
        left_to_do.append(f"Register `afterword mcp` with {in_words(own, 'and')} yourself.")
    return Installed(results, is_live=True, left_to_do=left_to_do)


def uninstall(data_dir: DataDir, names: list[str], *, dry_run: bool) -> Uninstalled:
    """Remove the hooks from the named hosts, or from all. It works with broken settings too."""
    settings = settings_in_force(data_dir, or_defaults=True)[0].general
    # The record knows the files of a host that has been taken out of the settings.
    recorded = [file.tool for file in Installation.load(data_dir).files.values()]
    known = list(dict.fromkeys([*for_hooks.with_hooks(settings), *recorded]))
    chosen = _checked_names(names, known) or known
    setups = [Setup(name, settings.agents.get(name, Agent()), data_dir) for name in chosen]
    results = [_change_host("uninstall", setup, dry_run=dry_run) for setup in setups]
    return Uninstalled(results, _exported_files(data_dir))


def detect(settings: Settings) -> list[str]:
    """The hosts with hooks that are on PATH or have a home. An IDE's copy has only the home."""
    agents = {name: settings.agents[name] for name in for_hooks.with_hooks(settings)}
    return [
        name
        for name, agent in agents.items()
        if find_executable(agent, "extract") or entries.host_folder(agent).is_dir()
    ]


def installed_hosts(settings: Settings, data_dir: DataDir) -> list[str]:
    """The hosts that `install` set up here, and those whose settings came with our hooks from elsewhere."""

    def has_our_hooks(name: str) -> bool:
        with suppress(ValueError, AfterwordError, OSError, RecursionError):
            return bool(plan.installed_hooks(name, settings.agents[name]))
        return False

    recorded = Installation.load(data_dir).since
    return [name for name in for_hooks.with_hooks(settings) if name in recorded or has_our_hooks(name)]


def _checked_names(names: list[str], known: list[str]) -> list[str]:
    if unknown := [name for name in names if name not in known]:
        raise UsageError(f"{unknown[0]!r} is not a tool with hooks. Use {', '.join(known)}.")
    return list(dict.fromkeys(names))


def _change_host(action: Action, setup: Setup, *, dry_run: bool) -> HostResult:
    """Install or uninstall for one host. An error is returned, so that it does not hold up the others."""
    installation = Installation.load(setup.data_dir)
    make_plan = plan.plan_install if action == "install" else plan.plan_uninstall
    try:
        changes = make_plan(setup, installation)
        if not dry_run:
            _apply(action, setup, changes, installation)
    except (AfterwordError, OSError) as error:
        return HostResult(setup.host, error=str(error))
    real = [change for change in changes if change.before != change.after]
    diff = "\n".join(map(plan.diff, real)) if dry_run else None
    return HostResult(setup.host, [str(change.file) for change in real], diff=diff)


def _apply(action: Action, setup: Setup, changes: list[Change], installation: Installation) -> None:
    try:
        for change in changes:
            if change.after != change.before:
                require_replaceable(change.file)
    except AfterwordError as error:
        preview = f"afterword {action} {setup.host} --dry-run"
        raise AfterwordError(f"{error} Make the change at its source: `{preview}` shows it.") from None
    for change in changes:
        plan.apply(change, installation, setup.data_dir)
    installation.tool_hosts = [name for name in installation.tool_hosts if name != setup.host]
    if action == "install":
        kinds = for_hooks.dialect(setup.host, setup.agent).events
        if setup.agent.hooks and "after_call" in map(kinds.get, setup.agent.hooks.events):
            installation.tool_hosts = sorted([*installation.tool_hosts, setup.host])
        installation.since.setdefault(setup.host, time.time())
        installation.command = entries.session_command()
    else:
        installation.since.pop(setup.host, None)
        if setup.host in WITH_HOOKS:
            _remove_skill_links(installation, setup.data_dir, entries.host_folder(setup.agent) / "skills")
    installation.save(setup.data_dir)


def _remove_skill_links(installation: Installation, data_dir: DataDir, folder: Path) -> None:
    for link in [Path(each) for each in installation.links if Path(each).parent == folder]:
        if link.is_symlink() and link.readlink().is_relative_to(data_dir.path):
            link.unlink()
        installation.links.remove(str(link))


def _exported_files(data_dir: DataDir) -> list[Path]:
    """The files that hold a block from `export`. The database may be damaged, so its backup is read."""
    rows = json_files.read(str(safeguards.file_beside(data_dir.database))).get("exports", ())
    found = []
    for file in (Path(row["path"]) for row in rows):
        with suppress(OSError):
            if export.END in file.read_bytes():
                found.append(file)
    return found
