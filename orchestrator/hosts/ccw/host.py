"""CCW. It has a memory to import, and no sessions of its own."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.ccw.notes import read_notes

HOST = Host("ccw", title="CCW", notes=read_notes)
