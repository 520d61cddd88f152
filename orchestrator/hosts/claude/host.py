"""Claude Code."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.claude import transcript
from orchestrator.hosts.claude.checks import ClaudeChecks
from orchestrator.hosts.claude.driver import ClaudeDriver
from orchestrator.hosts.claude.notes import read_notes
from orchestrator.hosts.claude.setup import edits

HOST = Host(
    "claude",
    title="Claude Code",
    format=transcript,
    driver=ClaudeDriver,
    edits=edits,
    checks=ClaudeChecks,
    notes=read_notes,
)
