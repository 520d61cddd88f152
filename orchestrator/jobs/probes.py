"""The earlier place of `ask`."""

from orchestrator.jobs.deadline import ask

__all__ = ["ask"]
