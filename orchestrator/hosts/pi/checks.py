"""What `doctor` checks of pi."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from orchestrator.hosts.checks import PER_TOKEN, Checks, Finding, Switch, read_setting
from orchestrator.hosts.edits.entries import host_folder
from orchestrator.text.embedded_json import last_object


class PiChecks(Checks):
    def of_program(self) -> Iterator[Finding]:
        yield self._login()
        yield self.confinement_finding("--no-builtin-tools")

    def hook_switch(self) -> Switch | None:
        """`pi config` switches an extension off with `-PATH`, and a person may write `!GLOB`."""
        listed = read_setting(self._own_settings, "extensions")
        file = self.settings_file
        names = (file.name, str(file), str(file.relative_to(host_folder(self.agent))))
        signs = {
            entry[0]
            for entry in (listed if isinstance(listed, list) else ())
            if isinstance(entry, str)
            and any(fnmatchcase(name, entry[1:].removeprefix("./")) for name in names)
        }
        is_off = "-" in signs or ("!" in signs and "+" not in signs)
        return Switch("extensions", self._own_settings, is_managed=False) if is_off else None

    @property
    def _own_settings(self) -> Path:
        return host_folder(self.agent) / "settings.json"

    def _login(self) -> Finding:
        """Ask about the chosen model, or the default provider. pi prints no key unless it is told to."""
        model = self.agent.extract and self.agent.extract.model
        provider = read_setting(self._own_settings, "defaultProvider")
        if not (model or provider):
            return self.finding("login", "not checked, since pi has no default provider")
        choice = ("--model", model) if model else ("--provider", str(provider))
        said = self.ask("auth", "check", *choice, "--json", "--no-refresh", env=self.launch_environment())[1]
        answer = last_object(said, "status")
        if answer is None:
            return self.finding("login", "not known, since this version has no `pi auth check`")
        if answer["status"] != "ready":
            return self.login_finding(None)
        method = f"an API key, {PER_TOKEN}" if answer.get("authType") == "api_key" else "an account"
        return self.login_finding(f"{answer.get('provider')}, with {method}")
