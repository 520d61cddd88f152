"""Options that several commands share, and opening what they name."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.errors import UsageError
from orchestrator.home import Home
from orchestrator.project import Project

if TYPE_CHECKING:
    from orchestrator.config import Config
    from orchestrator.memory.root import Memory

ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", help="The project to act on, instead of the current folder's."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@dataclass
class _Given:
    """What stood before the command's name."""

    project: Path | None = None


given = _Given()


def directory(option: Path | None) -> Path:
    chosen = option or given.project
    if chosen is None:
        return Path.cwd()
    if (
        not chosen.expanduser().is_dir()
        and not Home.locate().memory_root(Project.containing(chosen).id).is_dir()
    ):
        raise UsageError(f"--project {chosen} is not a folder. Name the project's folder, or one inside it.")
    return chosen.expanduser()


def load_config(agent: str | None = None) -> "Config":
    from orchestrator.config import Config

    return Config(Home.locate().config_file, agent)


@contextmanager
def open_memory(option: Path | None) -> Iterator["Memory"]:
    """A project's memory, with the user's edits taken in."""
    from orchestrator.memory.reconcile import reconcile
    from orchestrator.memory.root import Memory
    from orchestrator.store.database import Database

    project = Project.containing(directory(option))
    home = Home.locate()
    with closing(Database(home.database)) as db:
        memory = Memory(db, home, project)
        reconcile(memory)
        yield memory
