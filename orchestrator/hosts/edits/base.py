"""What an edit is. One edit serves `install`, `uninstall` and `--dry-run`, since it only plans."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from orchestrator.errors import AfterwordError
from orchestrator.hook.data_dir import DataDir
from orchestrator.settings.schema import Agent
from orchestrator.store.installation import EditedFile

MAX_SETTINGS_BYTES = 50_000_000


@dataclass(frozen=True)
class Setup:
    """What a host's edits depend on."""

    host: str
    agent: Agent
    data_dir: DataDir
    mcp: bool = False  # Whether to register `afterword mcp` too.


@dataclass(frozen=True)
class InstalledHook:
    """One of our hooks, as it was found in a host's file."""

    event: str  # The host's name for it.
    command: str


@dataclass(frozen=True)
class Change:
    """A planned change to one file."""

    file: Path
    before: str | None  # None stands for no file.
    after: str | None
    record: EditedFile | None = None  # What `uninstall` will need.
    removes_empty_folder: bool = False


@dataclass(frozen=True)
class Edit(ABC):
    """Our part of one file. Both methods raise ValueError if its text cannot be edited."""

    host: str
    file: Path

    @abstractmethod
    def add(self, before: str | None, known: EditedFile | None) -> Change:
        """Plan to put our part in. `known` is the record of an earlier `install`."""

    @abstractmethod
    def remove(self, before: str | None, known: EditedFile | None) -> Change:
        """Plan to take our part out."""


@dataclass(frozen=True)
class OwnFile(Edit):
    """A file that is wholly ours."""

    text: str

    def add(self, before: str | None, known: EditedFile | None) -> Change:
        return Change(self.file, before, self.text, EditedFile(self.host, None, self.text))

    def remove(self, before: str | None, known: EditedFile | None) -> Change:
        return Change(self.file, before, None, removes_empty_folder=True)


def read_settings(file: Path) -> str | None:
    """The text of a file that we may edit, or None if there is no such file."""
    try:
        if file.stat().st_size > MAX_SETTINGS_BYTES:
            raise AfterwordError(f"{file} is over 50 MB, so it was left alone.")
        return file.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise AfterwordError(f"{file} is not UTF-8, so it was left alone. Save it as UTF-8.") from None
