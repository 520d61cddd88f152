"""pi. Other hosts that are built on it write the same format."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.edits.script import hooks_in_script
from orchestrator.hosts.pi import transcript
from orchestrator.hosts.pi.checks import PiChecks
from orchestrator.hosts.pi.driver import PiDriver
from orchestrator.hosts.pi.setup import edits

HOST = Host(
    "pi",
    title="pi",
    format=transcript,
    driver=PiDriver,
    edits=edits,
    find_hooks=hooks_in_script,
    after_install="In a pi that is open, type /reload. Each of its sessions is read by the model that it "
    "used, unless your settings name another.",
    checks=PiChecks,
)
