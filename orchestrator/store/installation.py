"""The record of what `install` did. A plain file, so that `uninstall` works whatever the database's state."""

import json
from dataclasses import asdict, dataclass, field

from orchestrator.files import write_atomically
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir

JsonPath = list[str | int]


@dataclass
class EditedFile:
    """What `install` did to one file. The names of its fields are stored."""

    tool: str  # The host.
    original: str | None  # None if there was no file.
    written: str
    created: list[JsonPath] = field(default_factory=list)  # Objects and lists that were not there.
    rules: list[str] = field(default_factory=list)


@dataclass
class Installation:
    since: dict[str, float] = field(default_factory=dict)  # When each host was set up.
    files: dict[str, EditedFile] = field(default_factory=dict)
    command: str = "afterword"  # How a session can call us.
    watched_since: float = 0  # When `watch` first ran.
    tool_hosts: list[str] = field(default_factory=list)  # Those that were given the hooks around tool calls.
    links: list[str] = field(default_factory=list)  # To skills, in the hosts' folders.

    @classmethod
    def load(cls, data_dir: DataDir) -> "Installation":
        saved = json_files.read(str(data_dir.installation))
        try:
            saved["files"] = {path: EditedFile(**file) for path, file in saved.get("files", {}).items()}
            return cls(**saved)
        except (TypeError, AttributeError):  # Our entries can be told without it.
            return cls()

    def save(self, data_dir: DataDir) -> None:
        write_atomically(data_dir.installation, json.dumps(asdict(self), indent=1), durable=True)
