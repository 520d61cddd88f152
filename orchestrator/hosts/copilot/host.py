"""GitHub Copilot CLI."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.copilot import transcript
from orchestrator.hosts.copilot.account import provider_variable
from orchestrator.hosts.copilot.checks import CopilotChecks
from orchestrator.hosts.copilot.driver import CopilotDriver
from orchestrator.hosts.copilot.setup import edits

HOST = Host(
    "copilot",
    title="Copilot CLI",
    format=transcript,
    provider_variable=provider_variable,
    signs_of_a_home=("config.json",),
    driver=CopilotDriver,
    edits=edits,
    checks=CopilotChecks,
)
