"""OpenCode, versions 1 and 2. They share their folders and their database, and little else."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.edits.script import hooks_in_script
from orchestrator.hosts.opencode import transcript
from orchestrator.hosts.opencode.checks import OpenCodeChecks
from orchestrator.hosts.opencode.database import SessionRows
from orchestrator.hosts.opencode.driver import OpenCodeDriver
from orchestrator.hosts.opencode.setup import edits

HOST = Host(
    "opencode",
    title="OpenCode",
    format=transcript,
    sessions=SessionRows(),
    signs_of_a_home=("opencode/auth.json",),
    driver=OpenCodeDriver,
    edits=edits,
    find_hooks=hooks_in_script,
    after_install="OpenCode loads its plugins when it starts, so restart one that is running.",
    checks=OpenCodeChecks,
)
