"""Which agents a job may use."""

import os
import shutil

from orchestrator.agents.arguments import fill
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts import registry
from orchestrator.settings.loading import AUTO, BUILTIN, agent_names
from orchestrator.settings.schema import Agent, AgentChoice, Settings
from orchestrator.settings.stages import Stage
from orchestrator.store.installation import Installation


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


def candidates(
    settings: Settings, choice: AgentChoice, stage: Stage, host: str | None, data_dir: DataDir
) -> list[str]:
    """The agents to try, in order. `host` is the one that has seen the material already, if any has."""
    names = [
        _automatic(settings, stage, host, data_dir) if name == AUTO else name for name in agent_names(choice)
    ]
    return list(dict.fromkeys(names))


def with_recipes(settings: Settings, data_dir: DataDir) -> list[str]:
    """The agents that can be launched. Either recipe can serve stage 2."""
    return [
        name
        for name, agent in settings.agents.items()
        if (agent.extract or agent.consolidate)
        and not (
            agent.opt_in and (lacks_consent(settings, name, data_dir) or not _is_installed(agent, "extract"))
        )
    ]


def lacks_consent(settings: Settings, name: str, data_dir: DataDir) -> bool:
    """Whether an agent is opt-in, and what runs unattended here was set up without it.

    So an upgrade that brings a recipe does not start to spend money by itself.
    """
    named = (*agent_names(settings.extract.agent), *agent_names(settings.consolidate.agent))
    if name in named or not settings.agents.get(name, Agent()).opt_in:
        return False
    installation = Installation.load(data_dir)
    return bool(installation.since or installation.watched_since) and name not in installation.since


def for_any_host(settings: Settings) -> list[str]:
    """The shipped agents that end the use of the builtin rules. An opt-in one serves only its own host."""
    return [name for name in registry.WITH_DRIVER if not settings.agents[name].opt_in]


def _automatic(settings: Settings, stage: Stage, host: str | None, data_dir: DataDir) -> str:
    """The agent that `auto` stands for: the host, or with none the first shipped one that is installed."""
    is_there = host in settings.agents and _is_installed(settings.agents[host], stage)
    if host and is_there and not lacks_consent(settings, host, data_dir):
        return host
    installed = [name for name in for_any_host(settings) if find_executable(settings.agents[name], stage)]
    if not installed:
        return BUILTIN
    # Even if it is missing: the job then waits, and no transcript goes to a vendor that has not seen it.
    return host or installed[0]


def _is_installed(agent: Agent, stage: Stage) -> bool:
    """Whether the program that a stage would launch is there. Stage 2 can make do with stage 1's."""
    return find_executable(agent, stage if agent.command(stage) else "extract") is not None
