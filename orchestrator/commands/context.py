"""What a conversation is told, where no hook tells it: for `context` and for the API."""

from orchestrator.hook import injection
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
        snapshot = injection.load(memory.data_dir, memory.project.root)
        return injection.unseen(snapshot, self._given, self._trees(memory), self._host)

    def text_for_prompt(self, memory: ProjectMemory, prompt: str) -> str:
        """The few entries that clearly match a prompt, and that have not been given yet."""
        snapshot = injection.load(memory.data_dir, memory.project.root)
        if "wording" not in snapshot:
            return ""
        trees, room = self._trees(memory), snapshot["max_bytes"]
        text, _ = injection.matching(memory.data_dir, snapshot, self._given, trees, prompt, room, self._host)
        return text

    def _trees(self, memory: ProjectMemory) -> tuple[str, str]:
        return working_tree(self._directory), memory.project.root
