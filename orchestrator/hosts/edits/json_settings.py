"""Putting our entries into a tool's JSON settings, and taking them out again."""

from collections.abc import Iterator
from typing import Any

from orchestrator.hosts.edits import jsonc
from orchestrator.hosts.edits.entries import Wiring, is_our_handler, server_changes
from orchestrator.store.installation import EditedFile, JsonPath

_RULES: JsonPath = ["permissions", "allow"]
_SERVER: JsonPath = ["mcpServers", "afterword"]


def value_at(settings: Any, path: jsonc.Path) -> Any:
    for name in path:
        if isinstance(settings, dict):
            settings = settings.get(name)
        else:
            settings = settings[name] if isinstance(settings, list) and isinstance(name, int) else None
    return settings


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def our_handlers(settings: Any) -> Iterator[tuple[JsonPath, dict[str, Any]]]:
    hooks = value_at(settings, ["hooks"])
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        for group_index, group in enumerate(_listed(groups)):
            for index, handler in enumerate(_listed(value_at(group, ["hooks"]))):
                if is_our_handler(handler):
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


def with_ours(text: str, wiring: Wiring, record: EditedFile) -> str:
    """Entries are appended or changed in place: Codex withdraws its approval of a hook that moves."""
    editor = _Editor(text, record)
    placed = set()
    for path, handler in reversed(list(our_handlers(editor.value()))):
        event = str(path[1])
        if event in placed or event not in wiring.handlers:
            editor.remove_handler(path)
        elif handler != wiring.handlers[event]:
            editor.text = jsonc.replace(editor.text, path, wiring.handlers[event])
        placed.add(event)
    for event, handler in wiring.handlers.items():
        if event not in placed:
            editor.ensure(["hooks", event], [])
            editor.text = jsonc.append(editor.text, ["hooks", event], {"hooks": [handler]})
    editor.remove_rules(keep=wiring.rules)
    for rule in wiring.rules:
        editor.ensure(_RULES, [])
        if rule not in editor.value(_RULES):
            editor.text = jsonc.append(editor.text, _RULES, rule)
            record.rules.append(rule)
    if wiring.server and editor.value(_SERVER) is None:
        editor.ensure(_SERVER, {})
        editor.text = jsonc.replace(editor.text, _SERVER, wiring.server)
    elif wiring.server and _SERVER in record.created and editor.value([*_SERVER, "command"]):
        for key, value in server_changes(editor.value(_SERVER), wiring.server).items():
            if key in editor.value(_SERVER):
                editor.text = jsonc.replace(editor.text, [*_SERVER, key], value)
            else:
                editor.text = jsonc.append(editor.text, _SERVER, value, key)
    _check_the_rest_is_unchanged(text, editor.text)
    return editor.text


def without_ours(text: str, record: EditedFile) -> str:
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
        hooks = settings.pop("hooks", None)
        handlers = [
            (event, handler)
            for event, groups in (hooks.items() if isinstance(hooks, dict) else ())
            for group in _listed(groups)
            for handler in _listed(value_at(group, ["hooks"]))
            if not is_our_handler(handler)
        ]
        return handlers, {
            name: value for name, value in settings.items() if name not in (_RULES[0], _SERVER[0])
        }

    if theirs(before) != theirs(after):
        raise ValueError("it could not be edited without changing something else")
