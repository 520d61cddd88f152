"""Turning a host's edits into changes, and writing those file by file."""

import difflib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.files import rewrite_users_file
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.edits.base import Change, InstalledHook, Setup, read_settings
from orchestrator.hosts.edits.entries import require_mcp, settings_file
from orchestrator.hosts.edits.json_settings import JsonEdit
from orchestrator.hosts.edits.script import Script
from orchestrator.hosts.registry import host
from orchestrator.settings import for_hooks
from orchestrator.settings.schema import Agent
from orchestrator.store.installation import EditedFile, Installation
from orchestrator.text.redaction import redact


def installed_hooks(name: str, agent: Agent) -> list[InstalledHook]:
    """Our hooks that a host has now."""
    text = read_settings(settings_file(agent))
    return host(name).find_hooks(text) if text else []


def plan_install(setup: Setup, installation: Installation) -> list[Change]:
    kinds = for_hooks.dialect(setup.host, setup.agent).events
    for event in setup.agent.hooks.events if setup.agent.hooks else ():
        if event not in kinds:
            raise AfterwordError(
                f"{event} is no event that Afterword knows. "
                f"Say what it is in agents.{setup.host}.hooks.kinds, as in `{event}: end`."
            )
    if setup.mcp:
        require_mcp()
    return [_plan(edit.add, edit.file, installation) for edit in host(setup.host).edits(setup)]


def plan_uninstall(setup: Setup, installation: Installation) -> list[Change]:
    """Plan to undo the edits that every `install` makes, and whatever else the record lists."""
    edits_for = host(setup.host).edits
    edits = {edit.file: edit for edit in edits_for(setup)}
    # A recorded file may be one of --mcp, or lie in a home that the host no longer uses.
    by_name = {edit.file.name: edit for edit in edits_for(replace(setup, mcp=True))}
    edits |= {edit.file: edit for edit in by_name.values() if isinstance(edit, Script)}  # It bears our mark.
    for file in (Path(path) for path, record in installation.files.items() if record.tool == setup.host):
        edits.setdefault(file, replace(by_name.get(file.name, JsonEdit(setup.host, file)), file=file))
    return [_plan(edit.remove, file, installation) for file, edit in edits.items()]


def _plan(
    step: Callable[[str | None, EditedFile | None], Change], file: Path, installation: Installation
) -> Change:
    before = read_settings(file)
    try:
        return step(before, installation.files.get(str(file)))
    except (ValueError, RecursionError) as error:
        raise AfterwordError(
            f"{file} was left alone, because it does not parse: {error}. Mend it, and run this again."
        ) from None


def diff(change: Change) -> str:
    """A change as a unified diff, without the secrets of the lines around it."""
    before, after = ((text or "").splitlines() for text in (change.before, change.after))
    name = str(change.file)
    return redact("\n".join(difflib.unified_diff(before, after, name, name, n=1, lineterm="")))


def apply(change: Change, installation: Installation, data_dir: DataDir) -> None:
    """Write a change, and note it in the installation."""
    if change.record:  # The record is the backup, so it is saved first.
        installation.files[str(change.file)] = change.record
        installation.save(data_dir)
    if change.after != change.before:
        _write(change)
    if not change.record:
        installation.files.pop(str(change.file), None)


def _write(change: Change) -> None:
    target = Path(os.path.realpath(change.file))
    if read_settings(target) != change.before:
        raise AfterwordError(f"{change.file} changed just now, so it was left alone. Run this again.")
    if change.after is not None:
        rewrite_users_file(target, change.after)
        return
    target.unlink()
    if change.removes_empty_folder:
        with suppress(OSError):
            change.file.parent.rmdir()
