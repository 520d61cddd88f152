"""What `doctor` looks at: the tools that are in use, who would do each stage, and the budget."""

from collections.abc import Callable, Iterator
from pathlib import Path

from orchestrator.agents import choice
from orchestrator.agents.refusals import Refusals
from orchestrator.commands import install, status
from orchestrator.commands.host_checks import Examination, Finding
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import BUILTIN, Config
from orchestrator.settings.schema import Budget, Settings, Stage
from orchestrator.store import ledger

_STAGES: tuple[Stage, ...] = ("extract", "consolidate")


def check_up(
    memory: ProjectMemory,
    config: Config,
    folder: Path,
    progress: Callable[[str], None],
    *,
    has_valid_settings: bool,
) -> Iterator[Finding]:
    if has_valid_settings and (stopped := status.background_problem(memory.data_dir)):
        yield Finding("afterword", "worker", stopped, "Remove the cause, and run `afterword drain`.")
    settings = config.for_project(memory.project)
    found = install.detect(config.general)
    # Before any `install`, what is missing is the problem.
    hooked = install.installed_tools(config.general, memory.data_dir) or found
    if not hooked:
        yield Finding("afterword", "tools", "none was found", "Install claude, codex or gemini.")
    launched = {name for tool in hooked for stage in _STAGES for name in _agents(settings, stage, tool)}
    for tool in choice.SUPPORTED:
        examination = Examination(tool, settings.agents[tool], memory, folder)
        if tool in hooked or tool in launched:
            progress(f"Checking {tool}")
            yield from examination.of_program()
        if tool in hooked:
            yield from examination.of_hooks()
            yield from (_models(memory, settings, stage, tool) for stage in _STAGES)
        elif tool in found:
            yield Finding(tool, "hooks", f"not installed; `afterword install {tool}` would add them")
    for host, warning in status.format_warnings(memory.db).items():
        yield Finding(host, "transcripts", warning, status.FORMAT_FIX if host in hooked else None)
    yield _budget(memory, config.general.budget, settings.budget)


def _agents(settings: Settings, stage: Stage, tool: str) -> list[str]:
    chosen = settings.extract.agent if stage == "extract" else settings.consolidate.agent
    return choice.candidates(settings, chosen, stage, tool)


def _models(memory: ProjectMemory, settings: Settings, stage: Stage, tool: str) -> Finding:
    """Who does this stage after a session in this tool."""

    def described(name: str) -> str:
        if name == BUILTIN:
            return "the builtin rules, with no model"
        agent = settings.agents.get(name)
        command = agent.command(stage) if agent else None
        if not (agent and command and command.model):
            return f"{name}, with its own default model"
        if Refusals(memory.data_dir, agent).recent(f"model {command.model}"):
            return f"{name}, with your own model, since its provider has no {command.model}"
        return f"{name}, with {command.model}"

    agents = _agents(settings, stage, tool)
    return Finding(tool, stage, "; failing that ".join(map(described, agents)))


def _budget(memory: ProjectMemory, overall: Budget, here: Budget) -> Finding:
    """A spent budget is a wait, and no problem."""
    limits = [(overall, ledger.last_day(memory.db)), (here, ledger.last_day(memory.db, memory.project.id))]
    runs = max(0, min(limit.runs_per_day - spent.runs for limit, spent in limits))
    tokens = max(0, min(limit.tokens_per_day - spent.tokens for limit, spent in limits))
    found = (
        f"{runs} of {min(overall.runs_per_day, here.runs_per_day)} launches and {tokens:,} of "
        f"{min(overall.tokens_per_day, here.tokens_per_day):,} tokens a day are left"
    )
    return Finding("afterword", "budget", found if runs and tokens else f"{found}, so work waits")
