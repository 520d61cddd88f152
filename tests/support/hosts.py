"""What the shipped YAML says of each host."""

from pathlib import Path

import yaml

from orchestrator.settings.schema import Agent
from orchestrator.shipped import SHIPPED

AGENTS = {
    file.stem: Agent.model_validate(yaml.safe_load(file.read_text()))
    for file in sorted(SHIPPED.glob("config/agents/*.yaml"))
}


def home_of(host, home):
    """The host's own folder in a user's home."""
    return home / AGENTS[host].transcripts.home.removeprefix("~").lstrip("/")


def has_own_hooks_file(host):
    """Whether its hooks are in a file that is wholly ours, and not among the user's settings."""
    return Path(AGENTS[host].hooks.file).stem == "afterword"


def hooks_file(host, home):
    hooks = AGENTS[host].hooks
    return (home / hooks.home.removeprefix("~/") if hooks.home else home_of(host, home)) / hooks.file
