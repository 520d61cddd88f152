"""What `doctor` checks of Codex."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.hosts.checks import (
    PER_TOKEN,
    Checks,
    Finding,
    Switch,
    find_switch,
    is_false,
    is_true,
    parse_settings,
)
from orchestrator.hosts.edits.entries import is_our_handler
from orchestrator.text.embedded_json import last_object

_SYSTEM = Path("/etc/codex")


class CodexChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        yield self.login_finding(self._login_method())
        code, said = self.ask("sandbox", "--", "/bin/sh", "-c", ":")
        if code == 0:
            yield self.finding("sandbox", "works")
        else:
            fix = "On Linux, install bubblewrap and allow user namespaces."
            yield self.finding("sandbox", f"does not start: {said}", fix)

    def hook_switch(self) -> Switch | None:
        managed = [_SYSTEM / "requirements.toml"]
        others = [self.folder / ".codex/config.toml", self._config_file, _SYSTEM / "config.toml"]
        only_managed = find_switch("allow_managed_hooks_only", is_true, managed, [])
        return only_managed or find_switch("features.hooks", is_false, managed, others)

    def of_hooks(self, *, are_enabled: bool) -> Iterator[Finding]:
        if self.executable and are_enabled:
            yield self._approval()

    @property
    def _config_file(self) -> Path:
        return self.settings_file.with_name("config.toml")

    def _login_method(self) -> str | None:
        env = self.launch_environment()
        config = {}
        with suppress(OSError, ValueError):
            config = parse_settings(self._config_file)
        name = config.get("model_provider")
        provider = config.get("model_providers", {}).get(name)
        if provider is not None and not provider.get("requires_openai_auth"):
            variable = provider.get("env_key")
            return f"the provider {name}" if not variable or env.get(variable) else None
        if env.get("CODEX_API_KEY"):
            return f"an API key from CODEX_API_KEY, {PER_TOKEN}"
        code, said = self.ask("login", "status", env=env)
        if code != 0:
            return None
        return f"a stored API key, {PER_TOKEN}" if "API key" in said else "your ChatGPT plan"

    def _approval(self) -> Finding:
        ours = self._listed_hooks()
        if not ours:
            fix = "Upgrade Codex, and leave its `hooks` feature on."
            return self.finding("approval", "Codex lists none of our hooks", fix)
        waiting = [hook for hook in ours if hook.get("trustStatus") != "trusted" or not hook.get("enabled")]
        if waiting:
            fix = "Start `codex` once and approve the hooks."
            return self.finding("approval", f"{len(waiting)} of {len(ours)} hooks are not approved", fix)
        return self.finding("approval", "approved")

    def _listed_hooks(self) -> list[dict[str, Any]]:
        """Our hooks, as Codex's own server describes them."""
        client = {"name": "afterword", "version": "0"}
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": client}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.empty_workspace)]}},
        ]
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        said = self.ask("--disable", "plugins", "app-server", stdin=lines, until=b'"id":2')[1]
        answer = (last_object(said, "id", "result") or {}).get("result", {})
        return [hook for each in answer.get("data", ()) for hook in each["hooks"] if is_our_handler(hook)]
