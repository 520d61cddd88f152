"""What `doctor` asks of a host. No check launches a model, or reads out a key."""

import tomllib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.hosts.driver import inherited_environment
from orchestrator.hosts.edits import entries, jsonc
from orchestrator.hosts.edits.json_settings import value_at
from orchestrator.jobs.deadline import ask
from orchestrator.settings.schema import Agent
from orchestrator.text.plain import decode_saved, one_line, shorten

PER_TOKEN = "billed per token"


@dataclass(frozen=True)
class Finding:
    host: str  # Or "afterword", for what concerns no host.
    check: str
    found: str
    fix: str | None = None  # Set if, and only if, it is a problem.


@dataclass(frozen=True)
class Switch:
    """A setting, beyond our own entries, with which a host runs none of our hooks."""

    setting: str
    file: Path
    is_managed: bool

    @property
    def fix(self) -> str:
        if self.is_managed:
            return "Ask your administrator to allow hooks. Until then, `afterword watch` reads sessions."
        return f"Enable hooks in {self.file}."


@dataclass(frozen=True)
class Checks:
    """The checks that only one host needs. It overrides the first three methods, which find nothing."""

    host: str
    agent: Agent
    executable: str | None
    folder: Path  # Where a session would start. In a worktree, that is not the project's root.
    project_root: Path
    empty_workspace: Path  # Where the CLI is run.
    is_launched: bool = True  # Whether the settings give it a stage to do.

    def of_program(self) -> Iterable[Finding]:
        """Check the login and the sandbox. It is called only if the CLI is installed."""
        return ()

    def hook_switch(self) -> Switch | None:
        """The setting that switches our hooks off, if one does."""
        return None

    def of_hooks(self, *, are_enabled: bool) -> Iterable[Finding]:
        """Check what else the hooks need in order to run."""
        return ()

    @property
    def settings_file(self) -> Path:
        return entries.settings_file(self.agent)

    def finding(self, check: str, found: str, fix: str | None = None) -> Finding:
        return Finding(self.host, check, shorten(one_line(found), 300), fix)

    def ask(
        self, *arguments: str, stdin: str = "", until: bytes | None = None, env: dict[str, str] | None = None
    ) -> tuple[int, str]:
        """Run the CLI, and return its exit code and all that it printed."""
        assert self.executable
        return ask([self.executable, *arguments], self.empty_workspace, stdin, until, env)

    def launch_environment(self) -> dict[str, str]:
        """The variables that our launches of this CLI would get."""
        assert self.agent.extract
        return inherited_environment(self.agent.extract) | self.agent.extract.env

    def login_finding(self, method: str | None) -> Finding:
        """The finding for the login that launches would bill; None stands for no login."""
        if method is None:
            return self.finding("login", "not logged in", self.agent.login)
        hint = "; to use your plan, see unset_env in docs/troubleshooting.md" if "_API_KEY" in method else ""
        return self.finding("login", method + hint)

    def confinement_finding(self, flag: str) -> Finding:
        """The finding for a CLI that is confined by a flag, which older versions lack."""
        if flag in self.ask("--help")[1]:
            return self.finding("sandbox", f"confined by {flag}")
        return self.finding("sandbox", f"this version has no {flag}", f"Upgrade {self.host}.")


def parse_settings(file: Path) -> Any:
    """The content of a JSON or TOML file."""
    parse = tomllib.loads if file.suffix == ".toml" else jsonc.parse
    return parse(decode_saved(file.read_bytes()))


def read_setting(file: Path, setting: str) -> Any:
    """The value of a dotted key in a JSON or TOML file. None if it is not set, or the file is unreadable."""
    with suppress(OSError, ValueError, RecursionError):
        return value_at(parse_settings(file), setting.split("."))
    return None


def find_switch(
    setting: str, is_off: Callable[[object], bool], managed: list[Path], others: list[Path]
) -> Switch | None:
    """The switch, if the first file that has this setting turns hooks off with it."""
    for file in (*managed, *others):
        if (value := read_setting(file, setting)) is not None:
            return Switch(setting, file, file in managed) if is_off(value) else None
    return None


def is_true(value: object) -> bool:
    return value is True


def is_false(value: object) -> bool:
    return value is False


def is_list_with(value: object, name: str) -> bool:
    return isinstance(value, list) and name in value
