"""What `doctor` checks of Gemini CLI."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from orchestrator.hosts.checks import (
    PER_TOKEN,
    Checks,
    Finding,
    Switch,
    find_switch,
    is_false,
    is_list_with,
    parse_settings,
    read_setting,
)
from orchestrator.hosts.gemini.setup import HOOK_NAME

_SYSTEM = Path("/Library/Application Support/GeminiCli" if sys.platform == "darwin" else "/etc/gemini-cli")


class GeminiChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        yield self.login_finding(self._login_method())
        yield self.confinement_finding("--policy")

    def hook_switch(self) -> Switch | None:
        system = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or _SYSTEM / "settings.json")
        defaults = os.environ.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system.with_name(
            "system-defaults.json"
        )
        others = [self.folder / ".gemini/settings.json", self.settings_file, Path(defaults)]
        for file in (system, *others):  # Their lists are joined.
            if is_list_with(read_setting(file, "hooksConfig.disabled"), HOOK_NAME):
                return Switch("hooksConfig.disabled", file, file == system)
        return find_switch("hooksConfig.enabled", is_false, [system], others)

    def of_hooks(self, *, are_enabled: bool) -> Iterator[Finding]:
        if self._is_distrusted():
            found = "this folder is not trusted, so no hook runs here"
            yield self.finding("folder", found, "Start `gemini` here, and trust it with /permissions.")

    def _login_method(self) -> str | None:
        """The login that its settings name. It has no command that would tell."""
        env = self.launch_environment()
        method = read_setting(self.settings_file, "security.auth.selectedType")
        if method in (None, "gemini-api-key") and env.get("GEMINI_API_KEY"):
            return f"an API key from GEMINI_API_KEY, {PER_TOKEN}"
        if method == "gemini-api-key":
            files = (self.settings_file.with_name(name) for name in (".env", "gemini-credentials.json"))
            return f"a stored API key, {PER_TOKEN} (not verified)" if any(map(Path.exists, files)) else None
        method = method or ("vertex-ai" if env.get("GOOGLE_GENAI_USE_VERTEXAI") else None)
        return f"{method} (not verified)" if method else None

    def _is_distrusted(self) -> bool:
        """Whether the deepest rule that covers the project distrusts it. With none, Gemini will ask."""
        file = self.settings_file.with_name("trustedFolders.json")
        with suppress(OSError, ValueError, AttributeError):
            rules = parse_settings(file)
            for path, level in sorted(rules.items(), key=lambda rule: -len(rule[0])):
                if self.project_root.is_relative_to(Path(path).parent if level == "TRUST_PARENT" else path):
                    return bool(level == "DO_NOT_TRUST")
        return False
