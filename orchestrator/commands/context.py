"""What a conversation is told, where no hook tells it: for `context` and for the API."""

from orchestrator.hook import snapshots
from orchestrator.hook.injection import Teller
from orchestrator.hook.repository import working_tree
from orchestrator.hook.state import Given
from orchestrator.memory.root import ProjectMemory


class Conversation:
    """One conversation in a folder. It keeps track of the entries that it has been given."""

    def __init__(self, directory: str, host: str = "") -> None:
        self._directory, self._host = directory, host
        self._given = Given()

    def opening_text(self, memory: ProjectMemory) -> str:
        """What a hook would give a session that starts now."""
        return self._teller(memory).unseen()[0]

    def text_for_prompt(self, memory: ProjectMemory, prompt: str) -> str:
        """The few entries that clearly match a prompt, and that have not been given yet."""
        return self._teller(memory).matching(memory.data_dir, prompt)[0]

    def _teller(self, memory: ProjectMemory) -> Teller:
        snapshot = snapshots.load(memory.data_dir, memory.project.root)
        return Teller(snapshot, self._given, (working_tree(self._directory), memory.project.root), self._host)
