"""Our copies of the turns that programs submitted."""

from pathlib import Path

from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.api.transcript import END
from orchestrator.hosts.sessions import Files


class Copies(Files):
    def release(self, address: str, stamp: str, data_dir: DataDir) -> None:
        """Remove a copy that has ended and is wholly read. A file that the user keeps elsewhere stays."""
        copy, status = Path(address), self.stat(address)
        is_ours = copy.parent == data_dir.submitted.resolve()
        if is_ours and status and status.stamp == stamp and copy.read_bytes().endswith(END.encode()):
            copy.unlink(missing_ok=True)
