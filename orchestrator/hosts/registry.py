"""Every host that has code of its own."""

from orchestrator.hook.dialects import DIALECTS
from orchestrator.hosts.api.host import HOST as API
from orchestrator.hosts.base import Host
from orchestrator.hosts.ccw.host import HOST as CCW
from orchestrator.hosts.claude.host import HOST as CLAUDE
from orchestrator.hosts.codex.host import HOST as CODEX
from orchestrator.hosts.copilot.host import HOST as COPILOT
from orchestrator.hosts.driver import Driver
from orchestrator.hosts.gemini.host import HOST as GEMINI
from orchestrator.hosts.omp.host import HOST as OMP
from orchestrator.hosts.opencode.host import HOST as OPENCODE
from orchestrator.hosts.pi.host import HOST as PI

# The order is that of messages, and that in which `auto` picks an agent.
HOSTS: dict[str, Host] = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": GEMINI,
    "opencode": OPENCODE,
    "copilot": COPILOT,
    "pi": PI,
    "omp": OMP,
    "ccw": CCW,
    "api": API,
}

WITH_DRIVER = tuple(name for name, each in HOSTS.items() if each.driver is not Driver)
WITH_HOOKS = tuple(name for name in HOSTS if name in DIALECTS)
WITH_NOTES = tuple(name for name, each in HOSTS.items() if each.notes)


def host(name: str) -> Host:
    """The host of this name. One that only YAML describes gets the defaults."""
    return HOSTS.get(name) or Host(name)
