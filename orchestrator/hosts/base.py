"""What Afterword knows about a host beyond its YAML file."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

from orchestrator.hosts.checks import Checks
from orchestrator.hosts.driver import Driver
from orchestrator.hosts.edits.base import Edit, InstalledHook, Setup
from orchestrator.hosts.edits.json_settings import hooks_from_yaml, hooks_in_settings
from orchestrator.hosts.sessions import FILES, Sessions
from orchestrator.hosts.stores import NoteReader
from orchestrator.transcripts.model import Header, Record, Turn
from orchestrator.transcripts.records import Source


class Format(Protocol):
    """A module that reads one format of transcript."""

    HOST: str

    def recognises(self, record: Record) -> bool:
        """Whether only this format has such a record."""

    def describe(self, record: Record, header: Header) -> bool:
        """Fill in the header from a record. Returns whether it is complete."""

    def directory_of(self, record: Record) -> str | None:
        """Where the session stood at a record, if that says so."""

    def turns(self, source: Source, header: Header) -> Iterator[Turn]:
        """The conversation, in order."""


@dataclass(frozen=True)
class ProviderVariable:
    """A variable that sends a host's requests to a provider of the user's own, and that hooks do not see."""

    name: str
    was_set: Callable[[str], bool]  # For the session at an address.


@dataclass(frozen=True)
class Host:
    """A CLI that the user works in. `Host(name)` alone is one that YAML describes in full."""

    name: str
    title: str = ""  # What messages call it.
    format: Format | None = None  # Without one of its own, a session is told by its content.
    format_may_change: bool = True  # Then `status` warns when sessions stop giving typed turns.
    sessions: Sessions = FILES
    provider_variable: ProviderVariable | None = None
    signs_of_a_home: tuple[str, ...] = ()  # Files that only a home has, beside the usual ones in `homes.py`.
    driver: type[Driver] = Driver  # How it is launched as an agent.
    edits: Callable[[Setup], list[Edit]] = hooks_from_yaml  # For `install`, `uninstall` and `--dry-run`.
    # Finds our hooks in the text of its `hooks.file`. Raises ValueError if that does not parse.
    find_hooks: Callable[[str], list[InstalledHook]] = hooks_in_settings
    after_install: str = ""  # What the user still has to do.
    checks: type[Checks] = Checks  # For `doctor`.
    notes: NoteReader | None = None  # For `import --from`.
