"""Launching an agent: the budget, the ledger, its environment, and what to do when it refuses."""

import json
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from orchestrator.agents import arguments, budget, choice, endings
from orchestrator.agents.guard_client import run_guarded
from orchestrator.agents.refusals import Refusals
from orchestrator.errors import JobError
from orchestrator.files import is_nearly_full, make_private_dir, write_atomically
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.driver import Finished, Launch, inherited_environment
from orchestrator.hosts.registry import host
from orchestrator.jobs import leftovers
from orchestrator.jobs.lease import Lease, scratch_dir
from orchestrator.settings.schema import Agent, Budget, Settings
from orchestrator.settings.stages import Stage
from orchestrator.store import events, ledger
from orchestrator.text.plain import estimate_tokens
from orchestrator.text.templates import render
from orchestrator.transcripts.model import Header

PROBE_SECONDS = 30
SLEEP_SECONDS = 10  # The wall clock gains this much on the monotonic one only if the machine slept.
SHARED_WAIT_SECONDS = 60
# How many launches in a row must wait before the others are spared. One outage may be a session's own.
_STRIKES = {"auth": 1, "quota": 1, "unavailable": 2}


@dataclass(frozen=True)
class Call:
    """What a stage asks of an agent."""

    prompt: str
    timeout: float
    schema: dict[str, Any] | None = None
    work: Path | None = None  # Set in write mode; otherwise the agent has no tools.
    file_tokens: int = 0  # What the agent will read or write out, besides the prompt.
    recipe: Stage = "extract"  # Whose argv to use.
    model: str | None = None
    session: Header | None = None  # This agent's own, whose model has seen the input already.


class Launcher:
    """Launches agents for one run of the worker, and remembers what that run has learned about each."""

    def __init__(
        self,
        data_dir: DataDir,
        overall_budget: Budget,
        allowance: budget.Allowance,
        announce: Callable[[str], None],
    ) -> None:
        self._data_dir = data_dir
        self._overall_budget = overall_budget
        self._allowance = allowance
        self._announce = announce
        self._announcing = threading.Lock()
        self._refused: dict[tuple[str, Stage], set[str]] = defaultdict(set)
        self._strikes: Counter[str] = Counter()
        self._waits: dict[str, tuple[float, JobError]] = {}

    def call(self, name: str, settings: Settings, call: Call, lease: Lease) -> str:
        """The agent's reply. Raises JobError for anything but a clean end."""
        if choice.lacks_consent(settings, name, self._data_dir):
            raise JobError(
                "agent_missing",
                f"{name} is not launched until you say so. Run `afterword install {name}`, "
                f"or name an agent in {lease.key.stage}.agent.",
            )
        account = settings.agents.get(name, Agent()).model_dump_json()
        since, known = self._waits.get(account, (0, None))
        if known and abs(time.time() - since) < SHARED_WAIT_SECONDS:
            raise JobError(known.reason, str(known))
        try:
            reply = self._call_some_model(name, settings, call, lease)
        except JobError as error:
            if error.reason in _STRIKES:
                self._strikes[account] += 1
                if self._strikes[account] >= _STRIKES[error.reason]:
                    self._waits[account] = time.time(), error
            raise
        self._strikes[account] = 0
        return reply

    def _call_some_model(self, name: str, settings: Settings, call: Call, lease: Lease) -> str:
        """Launch with the configured model, or with the user's own if the provider lacks that one."""
        agent = settings.agents.get(name, Agent())
        command = agent.command(call.recipe)
        model = call.model or (command.model if command else None)
        refusals, subject = Refusals(self._data_dir, agent), f"model {model}"
        setting = f"agents.{name}.{lease.key.stage if agent.command(lease.key.stage) else call.recipe}.model"
        can_leave_out = model and command and "{model}" in command.argv
        was_refused = can_leave_out and refusals.recent(subject)
        attempts = [] if was_refused else [model]
        if can_leave_out:
            attempts.append(None)
        for attempt in attempts:
            try:
                reply = self._launch(name, settings, replace(call, model=attempt), lease)
            except JobError as error:
                if error.reason != "no_model":
                    raise
                refusal = error
                continue
            # Only now is it clear that the model was at fault, and not the address or the login.
            if attempt != model and not was_refused:
                message = (
                    f"{name}'s provider has no model {model}, so your own model is used, which may cost "
                    f"more. To choose another, set {setting}."
                )
                with self._announcing:
                    if refusals.add(subject, message):
                        about = {"stage": lease.key.stage, "agent": name, "reason": "no_model"}
                        events.add(lease.db, lease.key.project_id, "fell_back", about | {"model": model})
                        self._announce(message)
            return reply
        raise JobError("unavailable", f"{refusal} Set {setting} to a model that your provider has.")

    def _launch(self, name: str, settings: Settings, call: Call, lease: Lease) -> str:
        agent = settings.agents.get(name, Agent())
        refusals = Refusals(self._data_dir, agent)
        if call.work and (denial := refusals.recent("writes")):
            raise JobError("no_writes", denial)
        estimate = budget.estimate(call.prompt, call.file_tokens, writes=bool(call.work))
        self._check_budget(settings, estimate, lease)
        if is_nearly_full(self._data_dir.path):  # Or the answer would be paid for, and lost.
            raise JobError("io_error", f"The disk is full, so {name} was not launched. Make room.")
        scratch = scratch_dir(self._data_dir, lease.token)
        try:
            launch = self._draft(name, agent, call, scratch, lease)
            host(name).driver.for_recipe(launch.command).prepare(launch)
            with lease.db.transaction():
                self._check_budget(settings, estimate, lease)
                entry = ledger.open_entry(
                    lease.db,
                    lease.key.project_id,
                    lease.key.stage,
                    name,
                    estimate,
                    self._allowance.ceiling_id,
                )
            return self._run(name, launch, call, lease, entry, estimate)
        finally:
            leftovers.clean_up(scratch)

    def _check_budget(self, settings: Settings, estimate: int, lease: Lease) -> None:
        ledger.pull_back_from_the_future(lease.db)
        self._allowance.check(lease.db, self._overall_budget, settings.budget, lease.key, estimate)

    def _draft(self, name: str, agent: Agent, call: Call, scratch: Path, lease: Lease) -> Launch:
        command = agent.command(call.recipe)
        if command is None:
            raise JobError(
                "agent_missing",
                f"agents.{name}.{call.recipe}.argv is not set. Add it, or name another {call.recipe}.agent.",
            )
        command = command.model_copy(update={"model": call.model})
        executable = choice.find_executable(agent, call.recipe)
        if executable is None:
            raise JobError(
                "agent_missing",
                f"{choice.program(agent, call.recipe)} is not installed or not on PATH. "
                "Install it, or name another agent with --agent or in your settings.",
            )
        cwd = call.work or make_private_dir(self._data_dir.empty_workspace)
        schema = json.dumps(call.schema or {}, separators=(",", ":"))
        write_atomically(scratch / "system.md", render("system.md"))
        write_atomically(scratch / "schema.json", schema)
        placeholders = {"model": command.model or "", "schema": schema, "work": str(cwd)}
        placeholders |= {
            "schema_file": str(scratch / "schema.json"),
            "system_file": str(scratch / "system.md"),
        }
        env = inherited_environment(command)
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
            agent,
            command,
            executable,
            call.prompt,
            call.timeout,
            cwd,
            bool(call.work),
            scratch,
            env,
            placeholders,
            probe,
            session=call.session,
        )

    def _run(self, name: str, launch: Launch, call: Call, lease: Lease, entry: int, estimate: int) -> str:
        refused = self._refused[launch.executable, call.recipe]
        driver = host(name).driver.for_recipe(launch.command)
        clock_offset = time.time() - time.monotonic()
        while True:
            try:
                argv = arguments.build(launch, set(refused))
            except JobError as error:
                ledger.close_entry(lease.db, entry, error.reason, 0, estimated=False)
                raise
            leftovers.announce(launch.scratch, driver.leftovers(launch, argv))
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
        reply = driver.read(launch, finished)
        slept = time.time() - time.monotonic() - clock_offset > SLEEP_SECONDS
        problem = endings.problem(name, launch, finished, reply, slept=slept)
        seen = estimate_tokens(call.prompt) + call.file_tokens + estimate_tokens(reply.text)
        unreported = estimate if reply.was_answered else seen
        tokens = reply.tokens or (0 if endings.was_free(launch, reply, problem) else unreported)
        ledger.close_entry(
            lease.db, entry, problem.reason if problem else "ok", tokens, estimated=not reply.tokens
        )
        if problem and problem.reason == "no_writes":  # It was paid for, so once is enough.
            Refusals(self._data_dir, launch.agent).add("writes", str(problem))
        if problem:
            raise problem
        return reply.text
