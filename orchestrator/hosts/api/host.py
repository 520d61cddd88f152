"""Any program that hands in its turns through `orchestrator.api`."""

from orchestrator.hosts.api import transcript
from orchestrator.hosts.api.sessions import Copies
from orchestrator.hosts.base import Host

HOST = Host("api", format=transcript, format_may_change=False, sessions=Copies())
