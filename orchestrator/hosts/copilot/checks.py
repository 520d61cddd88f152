"""What `doctor` checks of Copilot CLI."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from orchestrator.hosts.checks import PER_TOKEN, Checks, Finding, Switch, find_switch, is_true
from orchestrator.hosts.copilot.account import PROVIDER_VARIABLE, home_of, stored_login

_MANAGED = Path(
    "/Library/Application Support/GitHubCopilot" if sys.platform == "darwin" else "/etc/github-copilot",
    "managed-settings.json",
)
_TOKEN_VARIABLES = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")


class CopilotChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        yield self.login_finding(self._login_method())
        yield self.confinement_finding("--available-tools")

    def hook_switch(self) -> Switch | None:
        project = self.project_root / ".github/copilot"
        users = home_of(self.agent, os.environ) / "settings.json"
        files = [project / "settings.local.json", project / "settings.json", users]
        return (
            find_switch("allowManagedHooksOnly", is_true, [_MANAGED], [])
            or find_switch("disableAllHooks", is_true, [], [self.settings_file])
            or find_switch("disableAllHooks", is_true, [], files)
        )

    def of_hooks(self, *, are_enabled: bool) -> Iterator[Finding]:
        recipe = self.agent.extract
        if (
            are_enabled
            and os.environ.get(PROVIDER_VARIABLE)
            and recipe
            and PROVIDER_VARIABLE not in recipe.env
        ):
            found = (
                "Copilot hides yours from hooks, so its sessions wait for `afterword drain` (docs/hosts.md)"
            )
            yield self.finding("provider", found)

    def _login_method(self) -> str | None:
        """The login that its variables and files name. It has no command that would tell."""
        env = self.launch_environment()
        if env.get(PROVIDER_VARIABLE):
            return f"the provider in {PROVIDER_VARIABLE}, which may be {PER_TOKEN}"
        if name := next(filter(env.get, _TOKEN_VARIABLES), None):
            return f"a GitHub token from {name} (not verified)"
        if any(stored_login(home_of(self.agent, env)).values()):
            return "a GitHub login (not verified)"
        gh = env.get("GH_CONFIG_DIR") or Path(env.get("XDG_CONFIG_HOME") or Path.home() / ".config", "gh")
        return "the login of `gh` (not verified)" if Path(gh, "hosts.yml").exists() else None
