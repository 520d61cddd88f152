"""Hooks as a JavaScript file of ours, for a host that loads extensions and runs no hook lines itself."""

import json
import re
from dataclasses import dataclass

from orchestrator.errors import AfterwordError
from orchestrator.hosts.edits.base import Change, InstalledHook, OwnFile, Setup
from orchestrator.hosts.edits.entries import hook_command, settings_file
from orchestrator.store.installation import EditedFile
from orchestrator.text.templates import render

_MARK = "Written by `afterword install`"
_CONSTANTS = re.compile(r"^const HOOK_LINE = (.*)\nconst HOOK_SECONDS = (.*)", re.M)
_DEFAULT_SECONDS = 5


@dataclass(frozen=True)
class Script(OwnFile):
    """Our extension. One that the user wrote under the same name is neither replaced nor removed."""

    def add(self, before: str | None, known: EditedFile | None) -> Change:
        if _is_theirs(before):
            raise AfterwordError(f"{self.file} is not ours, so it was left alone. Give it another name.")
        return super().add(before, known)

    def remove(self, before: str | None, known: EditedFile | None) -> Change:
        return Change(self.file, before, before) if _is_theirs(before) else super().remove(before, known)


def _is_theirs(text: str | None) -> bool:
    return bool(text and _MARK not in text)


def script_edit(setup: Setup, template: str) -> Script:
    """The edit that writes a template, which includes call_hook.js, to the host's `hooks.file`."""
    assert setup.agent.hooks
    events = setup.agent.hooks.events
    seconds = {event: options.get("timeout", _DEFAULT_SECONDS) for event, options in events.items()}
    text = render(template, line=hook_command(setup.host, setup.data_dir), seconds=seconds)
    return Script(setup.host, settings_file(setup.agent), text)


def hooks_in_script(text: str) -> list[InstalledHook]:
    if not (found := _CONSTANTS.search(text)):
        return []
    line, seconds = map(json.loads, found.groups())
    return [InstalledHook(event, line) for event in seconds]
