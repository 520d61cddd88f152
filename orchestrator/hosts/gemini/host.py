"""Gemini CLI."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.gemini import transcript
from orchestrator.hosts.gemini.checks import GeminiChecks
from orchestrator.hosts.gemini.driver import GeminiDriver
from orchestrator.hosts.gemini.notes import read_notes
from orchestrator.hosts.gemini.setup import edits

HOST = Host(
    "gemini",
    title="Gemini CLI",
    format=transcript,
    driver=GeminiDriver,
    edits=edits,
    checks=GeminiChecks,
    notes=read_notes,
)
