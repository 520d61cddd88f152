"""Which agents a job may use."""

import os
import shutil

from orchestrator.agents.arguments import fill
from orchestrator.settings.loading import AUTO, BUILTIN, agent_names
from orchestrator.settings.schema import Agent, AgentChoice, Settings, Stage

SUPPORTED = ("claude", "codex", "gemini")


def program(agent: Agent, stage: Stage) -> str | None:
    command = agent.command(stage)
    if command is None:
        return None
    return os.path.expanduser(fill(command.argv[0], {"executable": agent.executable or ""}))


def find_executable(agent: Agent, stage: Stage) -> str | None:
    name = program(agent, stage)
    command = agent.command(stage)
    found = name and command and shutil.which(name, path=command.env.get("PATH"))
    return os.path.abspath(found) if found else None


def candidates(settings: Settings, choice: AgentChoice, stage: Stage, host: str | None) -> list[str]:
    """The agents to try, in order. `tool` is the one that has seen the material already, if any has."""
    names = [_automatic(settings, stage, host) if name == AUTO else name for name in agent_names(choice)]
    return list(dict.fromkeys(names))


def _automatic(settings: Settings, stage: Stage, host: str | None) -> str:
    installed = [name for name in SUPPORTED if find_executable(settings.agents[name], stage)]
    if not installed:
        return BUILTIN
    # Even if it is missing: the job then waits, and no transcript goes to a vendor that has not seen it.
    return host or installed[0]
