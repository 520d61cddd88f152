"""Codex."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.codex import transcript
from orchestrator.hosts.codex.driver import CodexDriver

HOST = Host("codex", title="Codex", format=transcript, driver=CodexDriver)
