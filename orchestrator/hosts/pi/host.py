"""pi. Other hosts that are built on it write the same format."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.pi import transcript

HOST = Host("pi", title="pi", format=transcript)
