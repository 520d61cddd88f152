"""`doctor`: the hosts that are in use, who would do each stage, and the budget."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from orchestrator.agents import choice
from orchestrator.agents.refusals import Refusals
from orchestrator.commands import host_checks, install, status
from orchestrator.commands.opening import opened
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts import registry
from orchestrator.hosts.checks import Finding
from orchestrator.hosts.registry import WITH_DRIVER, WITH_HOOKS
from orchestrator.identity import standing
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.for_hooks import with_hooks
from orchestrator.settings.live import settings_in_force
from orchestrator.settings.loading import BUILTIN, Config
from orchestrator.settings.schema import Budget, Settings
from orchestrator.settings.stages import Stage
from orchestrator.store import ledger, unconverted
from orchestrator.store.installation import Installation
from orchestrator.text.lists import in_words
from orchestrator.text.plain import count

_STAGES: tuple[Stage, ...] = ("extract", "consolidate")


class CheckJson(TypedDict):
    tool: str
    check: str
    found: str
    fix: str | None
    ok: bool


class DiagnosisJson(TypedDict):
    ok: bool
    checks: list[CheckJson]


@dataclass(frozen=True)
class Diagnosis:
    findings: list[Finding]

    @property
    def is_well(self) -> bool:
        return not any(finding.fix for finding in self.findings)

    def as_json(self) -> DiagnosisJson:
        checks = [
            CheckJson(tool=each.host, check=each.check, found=each.found, fix=each.fix, ok=not each.fix)
            for each in self.findings
        ]
        return {"ok": self.is_well, "checks": checks}


def doctor(
    data_dir: DataDir, folder: Path, *, progress: Callable[[str], None], warn: Callable[[str], None]
) -> Diagnosis:
    """Check all that a session in this folder would depend on."""
    config, problem = settings_in_force(data_dir, or_defaults=True)
    findings = []
    with opened(data_dir, folder, lambda: config, warn=warn) as memory:
        if problem:
            findings.append(Finding("afterword", "settings", problem, "Mend the file."))
        elif stopped := data_dir.read_problem():
            fix = "Remove the cause, and run `afterword drain`."
            findings.append(Finding("afterword", "worker", stopped, fix))
        findings += _projects(memory, config)
        findings += _check_hosts(memory, config, folder.absolute(), progress)
        findings.append(_budget(memory, config.general.budget, config.for_project(memory.project).budget))
    return Diagnosis(findings)


def _projects(memory: ProjectMemory, config: Config) -> Iterator[Finding]:
    """Memory that no session would get, and capture that is off because of where the project was."""
    for gone in standing.gone(memory.db):
        found = f"{gone['root']} is gone, and no session gets its {count(gone['facts'], 'fact')}"
        yield Finding("afterword", "projects", found, status.GONE_FIX.format(**gone))
    project = memory.project
    if config.captures(replace(project, former_roots=())) and not config.captures(project):
        found = (
            f"off, as it was at {in_words(project.former_roots, 'and')}; "
            f"`capture.enabled: true` in the settings for {project.root} switches it on"
        )
        yield Finding("afterword", "capture", found)


def _check_hosts(
    memory: ProjectMemory, config: Config, folder: Path, progress: Callable[[str], None]
) -> Iterator[Finding]:
    settings = config.for_project(memory.project)
    found = install.detect(config.general)
    # Before any `install`, what is missing is the problem.
    hooked = install.installed_hosts(config.general, memory.data_dir) or found
    if not hooked:
        yield Finding("afterword", "tools", "none was found", f"Install {in_words(WITH_HOOKS, 'or')}.")
    launched = {
        name for host in hooked for stage in _STAGES for name in _agents(memory, settings, stage, host)
    }
    for host in dict.fromkeys((*with_hooks(config.general), *WITH_DRIVER)):
        checks = host_checks.checks_for(host, settings.agents[host], memory, folder)
        if host in WITH_DRIVER and (host in hooked or host in launched):
            progress(f"Checking {host}")
            yield from host_checks.of_program(replace(checks, is_launched=host in launched))
        elif host in hooked:
            yield from host_checks.of_own_programs(checks)
        if host in hooked:
            yield from host_checks.of_hooks(checks, memory)
            yield from (_models(memory, settings, stage, host) for stage in _STAGES)
        elif host in found:
            yield Finding(host, "hooks", f"not installed; `afterword install {host}` would add them")
    for host in Installation.load(memory.data_dir).since.keys() - with_hooks(config.general):
        state = "installed, but no longer in the settings"
        yield Finding(host, "hooks", state, f"Run `afterword uninstall {host}`.")
    for host, warning in status.format_warnings(memory.db).items():
        yield Finding(host, "transcripts", warning, status.FORMAT_FIX if host in hooked else None)
    for host, problem in unconverted.problems(memory.db).items():
        yield Finding(host, "converter", problem, unconverted.FIX)


def _agents(memory: ProjectMemory, settings: Settings, stage: Stage, host: str) -> list[str]:
    chosen = settings.extract.agent if stage == "extract" else settings.consolidate.agent
    return choice.candidates(settings, chosen, stage, host, memory.data_dir)


def _models(memory: ProjectMemory, settings: Settings, stage: Stage, host: str) -> Finding:
    """Who does this stage after a session in this host."""

    def described(name: str) -> str:
        if name == BUILTIN:
            return "the builtin rules, with no model"
        agent = settings.agents.get(name)
        command = (agent.command(stage) or agent.extract) if agent else None
        if agent and not command:
            return f"{name}, which has no recipe, so this waits; set {stage}.agent or agents.{name}.extract"
        if not (agent and command and command.model):
            follows = name == host and registry.host(name).driver.uses_session_model
            return f"{name}, with {'the model that the session used' if follows else 'its own default model'}"
        if Refusals(memory.data_dir, agent).recent(f"model {command.model}"):
            return f"{name}, with your own model, since its provider has no {command.model}"
        return f"{name}, with {command.model}"

    agents = _agents(memory, settings, stage, host)
    return Finding(host, stage, "; failing that ".join(map(described, agents)))


def _budget(memory: ProjectMemory, overall: Budget, here: Budget) -> Finding:
    """What is left of the budget. A spent one is a wait, and no problem."""
    limits = [(overall, ledger.last_day(memory.db)), (here, ledger.last_day(memory.db, memory.project.id))]
    runs = max(0, min(limit.runs_per_day - spent.runs for limit, spent in limits))
    tokens = max(0, min(limit.tokens_per_day - spent.tokens for limit, spent in limits))
    found = (
        f"{runs} of {min(overall.runs_per_day, here.runs_per_day)} launches and {tokens:,} of "
        f"{min(overall.tokens_per_day, here.tokens_per_day):,} tokens a day are left"
    )
    return Finding("afterword", "budget", found if runs and tokens else f"{found}, so work waits")
