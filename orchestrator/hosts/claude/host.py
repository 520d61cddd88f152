"""Claude Code."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.claude import transcript
from orchestrator.hosts.claude.driver import ClaudeDriver

HOST = Host("claude", title="Claude Code", format=transcript, driver=ClaudeDriver)
