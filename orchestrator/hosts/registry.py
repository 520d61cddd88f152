"""Every host that has code of its own."""

from orchestrator.hosts.api.host import HOST as API
from orchestrator.hosts.base import Host
from orchestrator.hosts.claude.host import HOST as CLAUDE
from orchestrator.hosts.codex.host import HOST as CODEX
from orchestrator.hosts.driver import Driver
from orchestrator.hosts.gemini.host import HOST as GEMINI
from orchestrator.hosts.pi.host import HOST as PI

# The order is that of messages, and that in which `auto` picks an agent.
HOSTS: dict[str, Host] = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": GEMINI,
    "pi": PI,
    "api": API,
}

WITH_DRIVER = tuple(name for name, each in HOSTS.items() if each.driver is not Driver)


def host(name: str) -> Host:
    """The host of this name. One that only YAML describes gets the defaults."""
    return HOSTS.get(name) or Host(name)
