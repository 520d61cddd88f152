"""Any program that hands in its turns through `orchestrator.api`."""

from orchestrator.hosts.api import transcript
from orchestrator.hosts.base import Host

HOST = Host("api", format=transcript)
