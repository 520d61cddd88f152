"""Putting our entries into a host's JSON settings, and taking them out again."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from orchestrator.hosts.edits import jsonc
from orchestrator.hosts.edits.base import Change, Edit, InstalledHook, Setup
from orchestrator.hosts.edits.entries import hook_command, is_our_handler, server_changes, settings_file
from orchestrator.store.installation import EditedFile, JsonPath

_RULES: JsonPath = ["permissions", "allow"]
_SERVER: JsonPath = ["mcpServers", "afterword"]
_EMPTY = "{}\n"


@dataclass(frozen=True)
class JsonEdit(Edit):
    """Our hooks, rules and MCP server in a JSON file of the user's."""

    handlers: dict[str, dict[str, Any]] = field(default_factory=dict)  # By event.
    matchers: dict[str, object] = field(default_factory=dict)  # The tools for which an event's hook runs.
    rules: list[str] = field(default_factory=list)
    former_rules: list[str] = field(default_factory=list)  # As version 0.1 spelled them.
    server: dict[str, Any] | None = None
    is_flat: bool = False  # Whether an event lists its handlers directly, and not in groups.
    is_secret: bool = False  # Whether the file holds keys or prompts, so that no copy may be kept.

    def add(self, before: str | None, known: EditedFile | None) -> Change:
        record = deepcopy(known) or EditedFile(self.host, before, "")
        text = before if before and before.strip("\ufeff \t\r\n") else _EMPTY
        has_ours = any(our_handlers(jsonc.parse(text)))
        if has_ours and not known:  # From another machine that shares the file, or the record is lost.
            record.rules = [*self.rules, *self.former_rules]
        if before != record.written and (known or has_ours):
            record.original = before and _without_ours(text, deepcopy(record))
        after = _with_ours(text, self, record)
        record.written = "" if self.is_secret else after
        if self.is_secret and record.original is not None:
            record.original = ""
        return Change(self.file, before, after, record)

    def remove(self, before: str | None, known: EditedFile | None) -> Change:
        if not before or not before.strip():
            return Change(self.file, before, before)
        # Where the record is lost, our hooks are still known by their command.
        record = deepcopy(known) or EditedFile(self.host, "", "", rules=[*self.rules, *self.former_rules])
        if before == record.written:
            after = record.original
        elif (after := _without_ours(before, record)) == _EMPTY and record.original is None:
            after = None
        is_ours = self.file.stem == "afterword"
        if is_ours and after and not known and not any(_handlers(jsonc.parse(after))):
            after = None
        return Change(self.file, before, after, removes_empty_folder=is_ours)


def hooks_edit(setup: Setup) -> JsonEdit:
    """The edit that adds our hook for each event that the host's YAML lists."""
    assert setup.agent.hooks
    command = {"type": "command", "command": hook_command(setup.host, setup.data_dir)}
    handlers = {event: command | options for event, options in setup.agent.hooks.events.items()}
    if setup.agent.hooks.layout == "flat":
        return JsonEdit(setup.host, settings_file(setup.agent), handlers, is_flat=True)
    matchers = {event: handler.pop("matcher") for event, handler in handlers.items() if "matcher" in handler}
    return JsonEdit(setup.host, settings_file(setup.agent), handlers, dict(matchers))


def hooks_from_yaml(setup: Setup) -> list[Edit]:
    """The edits of a host that needs only its hooks."""
    return [hooks_edit(setup)] if setup.agent.hooks else []


def hooks_in_settings(text: str) -> list[InstalledHook]:
    return [InstalledHook(str(path[1]), each["command"]) for path, each in our_handlers(jsonc.parse(text))]


def value_at(settings: Any, path: jsonc.Path) -> Any:
    """The value at a path, or None if there is none."""
    for name in path:
        if isinstance(settings, dict):
            settings = settings.get(name)
        else:
            settings = settings[name] if isinstance(settings, list) and isinstance(name, int) else None
    return settings


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def our_handlers(settings: Any) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    """Each of our hooks in a host's settings, with its path."""
    return ((path, handler) for path, handler in _handlers(settings) if is_our_handler(handler))


def _handlers(settings: Any) -> Iterator[tuple[JsonPath, Any]]:
    hooks = value_at(settings, ["hooks"])
    if not isinstance(hooks, dict):
        return
    for event, groups in hooks.items():
        for group_index, group in enumerate(_listed(groups)):
            if isinstance(group, dict) and "hooks" not in group:
                yield ["hooks", event, group_index], group
            for index, handler in enumerate(_listed(value_at(group, ["hooks"]))):
                yield ["hooks", event, group_index, "hooks", index], handler


class _Editor:
    def __init__(self, text: str, record: EditedFile) -> None:
        self.text, self.record = text, record
        if not isinstance(jsonc.parse(text), dict):
            raise ValueError("it is not a JSON object")

    def value(self, path: jsonc.Path = ()) -> Any:
        return value_at(jsonc.parse(self.text), path)

    def ensure(self, path: JsonPath, empty: object) -> None:
        for depth in range(1, len(path) + 1):
            here, wanted = path[:depth], empty if depth == len(path) else {}
            if here[-1] not in self.value(here[:-1]):
                self.text = jsonc.append(self.text, here[:-1], wanted, str(here[-1]))
                self.record.created.append(here)
            elif type(self.value(here)) is not type(wanted):
                raise ValueError(
                    f"{'.'.join(map(str, here))} is not {'a list' if wanted == [] else 'an object'}"
                )

    def remove_handler(self, path: JsonPath) -> None:
        is_alone = len(self.value(path[:-1])) == 1
        self.text = jsonc.remove(self.text, path[:3] if is_alone else path)

    def remove_rules(self, keep: list[str]) -> None:
        for rule in [rule for rule in self.record.rules if rule not in keep]:
            if rule in (rules := _listed(self.value(_RULES))):
                self.text = jsonc.remove(self.text, [*_RULES, rules.index(rule)])
            self.record.rules.remove(rule)


def _with_ours(text: str, wanted: JsonEdit, record: EditedFile) -> str:
    """The text with our entries appended, or changed in place: a hook that moves may lose its approval."""
    editor = _Editor(text, record)
    placed = set()
    for path, handler in reversed(list(our_handlers(editor.value()))):
        event = str(path[1])
        if event in placed or event not in wanted.handlers or (len(path) == 3) != wanted.is_flat:
            editor.remove_handler(path)
            continue
        if handler != wanted.handlers[event]:
            editor.text = jsonc.replace(editor.text, path, wanted.handlers[event])
        placed.add(event)
    for event, handler in wanted.handlers.items():
        if event not in placed:
            editor.ensure(["hooks", event], [])
            matcher = {"matcher": wanted.matchers[event]} if event in wanted.matchers else {}
            entry = handler if wanted.is_flat else {**matcher, "hooks": [handler]}
            editor.text = jsonc.append(editor.text, ["hooks", event], entry)
    editor.remove_rules(keep=wanted.rules)
    for rule in wanted.rules:
        editor.ensure(_RULES, [])
        if rule not in editor.value(_RULES):
            editor.text = jsonc.append(editor.text, _RULES, rule)
            record.rules.append(rule)
    if wanted.server and editor.value(_SERVER) is None:
        editor.ensure(_SERVER, {})
        editor.text = jsonc.replace(editor.text, _SERVER, wanted.server)
    elif wanted.server and _SERVER in record.created and editor.value([*_SERVER, "command"]):
        for key, value in server_changes(editor.value(_SERVER), wanted.server).items():
            if key in editor.value(_SERVER):
                editor.text = jsonc.replace(editor.text, [*_SERVER, key], value)
            else:
                editor.text = jsonc.append(editor.text, _SERVER, value, key)
    _check_the_rest_is_unchanged(text, editor.text)
    return editor.text


def _without_ours(text: str, record: EditedFile) -> str:
    editor = _Editor(text, record)
    for path, _ in reversed(list(our_handlers(editor.value()))):
        editor.remove_handler(path)
    editor.remove_rules(keep=[])
    if _SERVER in record.created and editor.value(_SERVER) is not None:
        editor.text = jsonc.remove(editor.text, _SERVER)
    for path in sorted(record.created, key=len, reverse=True):
        if editor.value(path) in ({}, []):
            editor.text = jsonc.remove(editor.text, path)
    _check_the_rest_is_unchanged(text, editor.text)
    return editor.text


def _check_the_rest_is_unchanged(before: str, after: str) -> None:
    def theirs(text: str) -> object:
        settings = jsonc.parse(text)
        handlers = [
            (path[1], handler) for path, handler in _handlers(settings) if not is_our_handler(handler)
        ]
        return handlers, {
            name: value for name, value in settings.items() if name not in ("hooks", _RULES[0], _SERVER[0])
        }

    if theirs(before) != theirs(after):
        raise ValueError("it could not be edited without changing something else")
