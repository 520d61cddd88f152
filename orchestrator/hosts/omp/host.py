"""oh-my-pi. Its sessions have pi's format."""

from orchestrator.hosts.base import Host
from orchestrator.hosts.omp.notes import read_notes

HOST = Host("omp", title="oh-my-pi", notes=read_notes)
