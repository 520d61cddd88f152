"""Gemini CLI."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.gemini import transcript
from orchestrator.hosts.gemini.driver import GeminiDriver

HOST = Host("gemini", title="Gemini CLI", format=transcript, driver=GeminiDriver)
