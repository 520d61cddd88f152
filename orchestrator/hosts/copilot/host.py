"""GitHub Copilot CLI."""

from orchestrator.hosts.base import Host, ProviderVariable
from orchestrator.hosts.copilot import transcript
from orchestrator.hosts.copilot.account import PROVIDER_VARIABLE, had_own_provider
from orchestrator.hosts.copilot.checks import CopilotChecks
from orchestrator.hosts.copilot.driver import CopilotDriver
from orchestrator.hosts.copilot.setup import edits

HOST = Host(
    "copilot",
    title="Copilot CLI",
    format=transcript,
    provider_variable=ProviderVariable(PROVIDER_VARIABLE, had_own_provider),
    signs_of_a_home=("config.json",),
    driver=CopilotDriver,
    edits=edits,
    checks=CopilotChecks,
)
