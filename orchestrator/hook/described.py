"""The dialect of a host that only the user's YAML describes. `settings.for_hooks` has put that into JSON."""

from __future__ import annotations

from orchestrator.hook.base_dialect import Dialect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from orchestrator.hook.base_dialect import Event
    from orchestrator.hook.json_files import Json

_ARGUMENTS = ("command", "file_path")  # These two belong inside the tool's input.


class Described(Dialect):
    def __init__(self, hooks: Json) -> None:
        self._fields: dict[str, str] = hooks.get("fields", {})
        self._replies: Json = hooks.get("replies", {})
        # The base class has these tables for all its instances. Ours are this one's own.
        vars(self).update(
            events=self.events | hooks.get("kinds", {}), tools=self.tools | hooks.get("tools", {})
        )
        if hooks.get("resumes_without_memory"):
            self.continuing_sources = ()

    def completed(self, payload: Json) -> Json:
        found = {name: _value_at(payload, path) for name, path in self._fields.items()}
        found = {name: value for name, value in found.items() if value is not None}
        arguments = {name: found.pop(name) for name in _ARGUMENTS if name in found}
        payload = payload | found
        if arguments:
            others = payload.get(self.input_field)
            payload[self.input_field] = (others if isinstance(others, dict) else {}) | arguments
        # Some hosts report a tool's result as an empty prompt, or our send-back as one. No turn begins there.
        prompt = payload.get(self.prompt_field)
        is_untyped = prompt == "" or str(prompt).startswith("<afterword-memory>")
        is_prompt = self.events.get(str(payload.get(self.event_field))) == "prompt"
        return {} if is_prompt and is_untyped else payload

    def reply(self, event: Event, context: str, notice: str) -> Json:
        return (self._worded("notice", event.name, notice) or super().reply(event, "", notice)) | (
            self._worded("context", event.name, context) or super().reply(event, context, "")
        )

    def denial(self, event: Event, reason: str) -> Json:
        return self._worded("deny", event.name, reason) or super().denial(event, reason)

    def send_back(self, reason: str) -> Json:
        return self._worded("send_back", "", reason) or super().send_back(reason)

    def is_attended(self, event: Event) -> bool:
        """A notice is shown once, so it is kept from a host that may not understand ours."""
        has_a_way = "notice" in self._replies or "context" not in self._replies
        return has_a_way and super().is_attended(event)

    def _worded(self, reply: str, event_name: str, text: str) -> Json:
        worded: Json = _filled(self._replies.get(reply, {}), event_name, text) if text else {}
        return worded


def _value_at(value: Any, path: str) -> Any:
    for name in path.split("."):
        if isinstance(value, list):
            value = {str(place): each for place, each in enumerate(value)}
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _filled(template: Any, event_name: str, text: str) -> Any:
    if isinstance(template, dict):
        return {name: _filled(each, event_name, text) for name, each in template.items()}
    if isinstance(template, list):
        return [_filled(each, event_name, text) for each in template]
    if isinstance(template, str):
        return template.replace("{event}", event_name).replace("{text}", text)
    return template
