"""What the shipped YAML says of each host."""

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


def hooks_file(host, home):
    return home_of(host, home) / AGENTS[host].hooks.file
