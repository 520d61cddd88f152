"""Which agents a job may use."""

import os
import shutil

from orchestrator.agents.arguments import fill
from orchestrator.hosts import registry
from orchestrator.settings.loading import AUTO, BUILTIN, agent_names
from orchestrator.settings.schema import Agent, AgentChoice, Settings
from orchestrator.settings.stages import Stage


def program(agent: Agent, stage: Stage) -> str | None:
    """The program that a stage launches, as the settings name it."""
    command = agent.command(stage)
    if command is None:
        return None
    return os.path.expanduser(fill(command.argv[0], {"executable": agent.executable or ""}))


def find_executable(agent: Agent, stage: Stage) -> str | None:
    """The full path of that program, if it is installed."""
    name = program(agent, stage)
    command = agent.command(stage)
    found = name and command and shutil.which(name, path=command.env.get("PATH"))
    return os.path.abspath(found) if found else None


def candidates(settings: Settings, choice: AgentChoice, stage: Stage, host: str | None) -> list[str]:
    """The agents to try, in order. `host` is the one that has seen the material already, if any has."""
    names = [_automatic(settings, stage, host) if name == AUTO else name for name in agent_names(choice)]
    return list(dict.fromkeys(names))


def with_recipes(settings: Settings) -> list[str]:
    """The agents that can be launched. Either recipe can serve stage 2."""
    return [name for name, agent in settings.agents.items() if agent.extract or agent.consolidate]


def _automatic(settings: Settings, stage: Stage, host: str | None) -> str:
    """The agent that `auto` stands for: the host, or with none the first shipped one that is installed."""
    if host in settings.agents and _is_installed(settings.agents[host], stage):
        return host
    installed = [name for name in registry.WITH_DRIVER if find_executable(settings.agents[name], stage)]
    if not installed:
        return BUILTIN
    # Even if it is missing: the job then waits, and no transcript goes to a vendor that has not seen it.
    return host or installed[0]


def _is_installed(agent: Agent, stage: Stage) -> bool:
    """Whether the program that a stage would launch is there. Stage 2 can make do with stage 1's."""
    return find_executable(agent, stage if agent.command(stage) else "extract") is not None
