"""Launching an agent: the budget, the ledger, its environment, and what its ending means."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from orchestrator.agents import arguments, budget, choice, leftovers
from orchestrator.agents.claude import ClaudeDriver
from orchestrator.agents.codex import CodexDriver
from orchestrator.agents.driver import Driver, Launch, Reply
from orchestrator.agents.gemini import GeminiDriver
from orchestrator.agents.guarded import Finished, run_guarded
from orchestrator.agents.lease import Lease, scratch_dir
from orchestrator.agents.replies import classify
from orchestrator.errors import JobError
from orchestrator.files import is_nearly_full, make_private_dir, write_atomically
from orchestrator.home import Home
from orchestrator.prompts import render
from orchestrator.redact import redact
from orchestrator.settings import Agent, Budget, Settings, Stage
from orchestrator.store import ledger
from orchestrator.text import estimate_tokens, one_line, shorten

PROBE_SECONDS = 30
DRIVERS: dict[str, type[Driver]] = {"claude": ClaudeDriver, "codex": CodexDriver, "gemini": GeminiDriver}


@dataclass(frozen=True)
class Call:
    prompt: str
    timeout: float
    schema: dict[str, Any] | None = None
    work: Path | None = None  # Set in write mode; otherwise the agent has no tools.
    file_tokens: int = 0  # What the agent will read besides the prompt.
    recipe: Stage = "extract"  # Whose argv to use.
    model: str | None = None


class Launcher:
    """Lives for one run of the worker, and remembers what that run has learned about each CLI."""

    def __init__(self, home: Home, overall_budget: Budget) -> None:
        self._home = home
        self._overall_budget = overall_budget
        self._drivers = {name: driver() for name, driver in DRIVERS.items()}
        self._refused: dict[tuple[str, Stage], set[str]] = defaultdict(set)
        self._unavailable: dict[str, JobError] = {}

    def call(self, name: str, settings: Settings, call: Call, lease: Lease) -> str:
        """The agent's reply. Raises JobError for anything but a clean end."""
        agent = settings.agents.get(name, Agent())
        # One refusal is enough: the other sessions of this run need not try the same login.
        account = agent.model_dump_json()
        if known := self._unavailable.get(account):
            raise JobError(known.reason, str(known))
        estimate = estimate_tokens(call.prompt) + call.file_tokens
        self._check_budget(settings, estimate, lease)
        if is_nearly_full(self._home.data):  # Or the answer would be paid for, and lost.
            raise JobError("io_error", f"The disk is full, so {name} was not launched. Make room.")
        scratch = scratch_dir(self._home, lease.token)
        try:
            launch = self._draft(name, agent, call, scratch, lease)
            self._driver(name).prepare(launch)
            with lease.db.transaction():
                self._check_budget(settings, estimate, lease)
                entry = ledger.open_entry(lease.db, lease.key.project_id, lease.key.stage, name, estimate)
            return self._run(name, launch, call, lease, entry, estimate)
        except JobError as error:
            if error.reason in ("auth", "quota"):
                self._unavailable[account] = error
            raise
        finally:
            leftovers.clean_up(scratch)

    def _driver(self, name: str) -> Driver:
        return self._drivers.get(name, Driver())

    def _check_budget(self, settings: Settings, estimate: int, lease: Lease) -> None:
        ledger.pull_back_from_the_future(lease.db)
        budget.check(lease.db, self._overall_budget, estimate)
        budget.check(lease.db, settings.budget, estimate, lease.key.project_id)

    def _draft(self, name: str, agent: Agent, call: Call, scratch: Path, lease: Lease) -> Launch:
        command = agent.command(call.recipe)
        if command is None:
            raise JobError(
                "agent_missing",
                f"agents.{name}.{call.recipe}.argv is not set. Add it, or name another {call.recipe}.agent.",
            )
        command = command.model_copy(update={"model": call.model or command.model})
        executable = choice.find_executable(agent, call.recipe)
        if executable is None:
            raise JobError(
                "agent_missing",
                f"{choice.program(agent, call.recipe)} is not installed or not on PATH. "
                "Install it, or name another agent with --agent or in your settings.",
            )
        cwd = call.work or make_private_dir(self._home.empty_workspace)
        schema = json.dumps(call.schema or {}, separators=(",", ":"))
        write_atomically(scratch / "system.md", render("system.md"))
        write_atomically(scratch / "schema.json", schema)
        placeholders = {"model": command.model or "", "schema": schema, "work": str(cwd)}
        placeholders |= {
            "schema_file": str(scratch / "schema.json"),
            "system_file": str(scratch / "system.md"),
        }
        env = {
            variable: value
            for variable, value in os.environ.items()
            if not any(fnmatchcase(variable, pattern) for pattern in command.unset_env)
        }
        # A temporary folder of its own, since a CLI may dump the prompt there for all to read.
        env |= {"TMPDIR": str(make_private_dir(scratch / "tmp")), "PWD": str(cwd)}
        env |= {variable: arguments.fill(value, placeholders) for variable, value in command.env.items()}
        env["AFTERWORD_INTERNAL"] = "1"

        def probe(words: list[str]) -> Finished:
            argv = [executable, *words]
            return run_guarded(
                argv, stdin="", cwd=cwd, env=env, timeout=PROBE_SECONDS, scratch=scratch, lease=lease
            )

        return Launch(
            agent, command, executable, call.prompt, cwd, bool(call.work), scratch, env, placeholders, probe
        )

    def _run(self, name: str, launch: Launch, call: Call, lease: Lease, entry: int, estimate: int) -> str:
        refused = self._refused[launch.executable, call.recipe]
        while True:
            try:
                argv = arguments.build(launch, set(refused))
            except JobError as error:
                ledger.close_entry(lease.db, entry, error.reason, 0, estimated=False)
                raise
            leftovers.announce(launch.scratch, self._driver(name).leftovers(launch, argv))
            finished = run_guarded(
                argv,
                stdin=launch.prompt,
                cwd=launch.cwd,
                env=launch.env,
                timeout=call.timeout,
                scratch=launch.scratch,
                lease=lease,
            )
            turned_away = finished.end == "exited" and finished.code != 0 and not finished.stdout.strip()
            option = arguments.refused_option(launch, argv, finished.stderr) if turned_away else None
            if option is None:
                break
            refused.add(option)
        reply = self._driver(name).read(finished)
        problem = _problem(name, launch.agent, call, finished, reply)
        # In write mode a limit can strike after several paid steps, which not every CLI reports.
        is_free = (
            problem and problem.is_wait and (reply.tokens == 0 or problem.reason == "auth" or not call.work)
        )
        tokens = reply.tokens or (0 if is_free else estimate + estimate_tokens(reply.text))
        ledger.close_entry(
            lease.db, entry, problem.reason if problem else "ok", tokens, estimated=not reply.tokens
        )
        if problem:
            raise problem
        return reply.text


def _problem(name: str, agent: Agent, call: Call, finished: Finished, reply: Reply) -> JobError | None:
    if finished.end == "timeout":
        return JobError(
            "timeout",
            f"{name} did not finish in {call.timeout:g} s. If it needs longer, raise timeout_seconds.",
        )
    if finished.end == "flooded":
        return JobError("agent_failed", f"{name} printed without end and was stopped.")
    if finished.end == "stopped":
        return JobError("agent_failed", f"{name} was stopped by a signal.")
    if finished.is_cut and not call.work:  # In write mode the files are the answer.
        return JobError("bad_reply", f"{name} answered with over 2 MB. Nothing was stored.")
    if reply.error is None:
        return None
    said = shorten(one_line(redact(reply.error)), 400)
    match classify(agent, reply.error):
        case "auth":
            return JobError("auth", f"{name} is not logged in: {said} {agent.login or ''}".strip())
        case "quota":
            return JobError("quota", f"{name} has reached a usage limit: {said}")
        case reason:
            return JobError(reason or "agent_failed", f"{name} failed: {said}")
