"""Checking each tool's set-up. It launches no model."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.agents.choice import find_executable
from orchestrator.agents.replies import last_object
from orchestrator.commands import install
from orchestrator.commands.round_trip import round_trip
from orchestrator.errors import AfterwordError
from orchestrator.hosts import logins
from orchestrator.hosts.edits import entries, json_settings, jsonc
from orchestrator.hosts.hook_switches import SWITCHED_OFF
from orchestrator.jobs.probes import ask
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.schema import Agent
from orchestrator.store import events
from orchestrator.text.plain import one_line, shorten


@dataclass(frozen=True)
class Finding:
    tool: str
    check: str
    found: str
    fix: str | None = None  # Set if, and only if, it is a problem.


@dataclass
class Examination:
    tool: str
    agent: Agent
    memory: ProjectMemory
    folder: Path  # Where a session would start. In a worktree, that is not the project's root.

    def of_program(self) -> Iterator[Finding]:
        """Whether we could launch it."""
        executable = find_executable(self.agent, "extract")
        if executable is None:
            yield self._finding(
                "version", "not on PATH", f"Install it, or set agents.{self.tool}.executable."
            )
        else:
            code, said = self._ask([executable, "--version"])
            version = re.search(r"\d+\.\d+\S*", said) if code == 0 else None
            yield self._finding(
                "version", version[0] if version else said, None if version else "Install it again."
            )
            yield self._login(executable)
            yield self._sandbox(executable)

    def of_hooks(self) -> Iterator[Finding]:
        """Whether its sessions reach us."""
        executable = find_executable(self.agent, "extract")
        settings, problem = self._settings()
        hooks = problem or self._hooks(settings)
        yield hooks
        commands = [handler["command"] for _, handler in json_settings.our_handlers(settings)]
        if self.tool == "codex" and executable and not hooks.fix:
            yield self._approval(executable)
        if self.tool == "gemini" and self._is_distrusted():
            found = "this folder is not trusted, so no hook runs here"
            yield self._finding("folder", found, "Start `gemini` here, and trust it with /permissions.")
        for command in dict.fromkeys(commands):
            yield self._round_trip(command)
        for check, event in (("last capture", "captured"), ("last injection", "injected")):
            yield self._finding(check, events.last_time(self.memory.db, event, self.tool) or "none yet")

    def _finding(self, check: str, found: str, fix: str | None = None) -> Finding:
        return Finding(self.tool, check, shorten(one_line(found), 300), fix)

    def _ask(self, argv: list[str], stdin: str = "", until: bytes | None = None) -> tuple[int, str]:
        return ask(argv, self.memory.data_dir.empty_workspace, stdin, until)

    def _login(self, executable: str) -> Finding:
        if payer := logins.login_method(
            self.tool, self.agent, executable, self.memory.data_dir.empty_workspace
        ):
            hint = "; to use your plan, see unset_env in docs/hooks.md" if "_API_KEY" in payer else ""
            return self._finding("login", payer + hint)
        withheld = self.tool == "claude" and "CLAUDE_CODE_OAUTH_TOKEN" in os.environ
        found = "only CLAUDE_CODE_OAUTH_TOKEN, which hooks are not given" if withheld else "not logged in"
        return self._finding("login", found, self.agent.login)

    def _settings(self) -> tuple[Any, Finding | None]:
        file = entries.settings_file(self.agent)
        try:
            return jsonc.parse(install.read_settings(file) or "{}"), None
        except (ValueError, AfterwordError, OSError, RecursionError) as error:
            return {}, self._finding(
                "hooks", f"{file} does not parse: {error}", "Mend it, and run `afterword install`."
            )

    def _hooks(self, settings: Any) -> Finding:
        assert self.agent.hooks
        present = {path[1] for path, _ in json_settings.our_handlers(settings)}
        if missing := [event for event in self.agent.hooks.events if event not in present]:
            found = f"missing for {', '.join(missing)}" if present else "not installed"
            return self._finding("hooks", found, f"Run `afterword install {self.tool}`.")
        if switch := SWITCHED_OFF[self.tool](entries.settings_file(self.agent), self.folder):
            return self._finding("hooks", f"switched off by {switch.setting} in {switch.file}", switch.fix)
        return self._finding("hooks", "installed")

    def _is_distrusted(self) -> bool:
        """The deepest rule decides. With none, Gemini asks at its next start."""
        file = entries.settings_file(self.agent).with_name("trustedFolders.json")
        root = Path(self.memory.project.root)
        with suppress(OSError, ValueError, AttributeError):
            for path, level in sorted(jsonc.parse(file.read_text()).items(), key=lambda rule: -len(rule[0])):
                if root.is_relative_to(Path(path).parent if level == "TRUST_PARENT" else path):
                    return bool(level == "DO_NOT_TRUST")
        return False

    def _approval(self, executable: str) -> Finding:
        requests = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"clientInfo": {"name": "afterword", "version": "0"}},
            },
            {"method": "initialized"},
            {
                "id": 2,
                "method": "hooks/list",
                "params": {"cwds": [str(self.memory.data_dir.empty_workspace)]},
            },
        ]
        lines = "".join(json.dumps(request) + "\n" for request in requests)
        said = self._ask([executable, "--disable", "plugins", "app-server"], lines, until=b'"id":2')[1]
        answer = (last_object(said, "id", "result") or {}).get("result", {})
        ours = [
            hook for each in answer.get("data", ()) for hook in each["hooks"] if entries.is_our_handler(hook)
        ]
        if not ours:
            return self._finding(
                "approval",
                "Codex lists none of our hooks",
                "Upgrade Codex, and leave its `hooks` feature on.",
            )
        if waiting := [
            hook for hook in ours if hook.get("trustStatus") != "trusted" or not hook.get("enabled")
        ]:
            return self._finding(
                "approval",
                f"{len(waiting)} of {len(ours)} hooks are not approved",
                "Start `codex` once and approve the hooks.",
            )
        return self._finding("approval", "approved")

    def _sandbox(self, executable: str) -> Finding:
        if self.tool == "codex":
            code, said = self._ask([executable, "sandbox", "--", "/bin/sh", "-c", ":"])
            fix = "On Linux, install bubblewrap and allow user namespaces."
            return self._finding(
                "sandbox", f"does not start: {said}" if code else "works", fix if code else None
            )
        flag = "--restricted" if self.tool == "claude" else "--policy"
        if flag in self._ask([executable, "--help"])[1]:
            return self._finding("sandbox", f"confined by {flag}")
        return self._finding("sandbox", f"this version has no {flag}", f"Upgrade {self.tool}.")

    def _round_trip(self, command: str) -> Finding:
        try:
            return self._finding("round trip", round_trip(command, self.memory))
        except AfterwordError as error:
            fix = f"Run `afterword install {self.tool}`. If that is not enough, install Afterword again."
            return self._finding("round trip", str(error), fix)
