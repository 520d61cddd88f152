"""What `doctor` checks of Claude Code."""

import os
from collections.abc import Iterator

from orchestrator.hosts.checks import PER_TOKEN, Checks, Finding, Switch, find_switch, is_list_with, is_true
from orchestrator.hosts.claude.settings import managed_files
from orchestrator.text.embedded_json import last_object

_WITHHELD_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"  # Claude Code withholds it from hooks, and so from our worker.


class ClaudeChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        method = self._login_method()
        if method is None and _WITHHELD_TOKEN in os.environ:
            yield self.finding(
                "login", f"only {_WITHHELD_TOKEN}, which hooks are not given", self.agent.login
            )
        else:
            yield self.login_finding(method)
        yield self.confinement_finding("--restricted")

    def hook_switch(self) -> Switch | None:
        managed = managed_files(self.settings_file.parent)
        project = self.folder / ".claude"
        others = [project / "settings.local.json", project / "settings.json", self.settings_file]
        return (
            find_switch("allowManagedHooksOnly", is_true, managed, [])
            or find_switch("strictPluginOnlyCustomization", _covers_hooks, managed, [])
            or find_switch("disableAllHooks", is_true, managed, others)
        )

    def _login_method(self) -> str | None:
        env = self.launch_environment()
        env.pop(_WITHHELD_TOKEN, None)
        status = last_object(self.ask("auth", "status", env=env)[1], "loggedIn") or {}
        if not status.get("loggedIn"):
            return None
        if source := status.get("apiKeySource"):
            return f"an API key from {source}, {PER_TOKEN}"
        return f"{status.get('authMethod')} ({status.get('subscriptionType') or status.get('apiProvider')})"


def _covers_hooks(value: object) -> bool:
    return value is True or is_list_with(value, "hooks")
