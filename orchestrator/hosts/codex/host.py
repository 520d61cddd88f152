"""Codex."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.codex import transcript
from orchestrator.hosts.codex.checks import CodexChecks
from orchestrator.hosts.codex.driver import CodexDriver
from orchestrator.hosts.codex.notes import read_notes
from orchestrator.hosts.codex.setup import edits

HOST = Host(
    "codex",
    title="Codex",
    format=transcript,
    driver=CodexDriver,
    edits=edits,
    after_install="Codex will ask once: start `codex` and approve the hooks.",
    checks=CodexChecks,
    notes=read_notes,
)
