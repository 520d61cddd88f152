"""What an account or a policy has refused, kept so that later launches need not ask again."""

import time

from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import provider_environment
from orchestrator.settings.schema import Agent

KEPT_SECONDS = 7 * 86_400


class Refusals:
    """The refusals of one agent. Other settings for it, or another provider, start afresh."""

    def __init__(self, data_dir: DataDir, agent: Agent) -> None:
        self._folder = data_dir.refusals
        self._account = f"{provider_environment(data_dir)} {agent.model_dump_json()}"

    def _file(self, subject: str) -> str:
        return str(self._folder / f"{json_files.key(f'{self._account} {subject}')}.json")

    def recent(self, subject: str) -> str | None:
        """The message of a refusal that still stands."""
        kept = json_files.read(self._file(subject))
        return kept.get("message") if abs(time.time() - kept.get("at", 0)) < KEPT_SECONDS else None

    def add(self, subject: str, message: str) -> bool:
        """Keep a refusal. Returns whether it is the first of its kind."""
        is_new = not json_files.read(self._file(subject))
        json_files.write(self._file(subject), {"at": time.time(), "message": message})
        return is_new
