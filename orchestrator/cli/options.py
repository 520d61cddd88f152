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


def settings_in_force(*, or_defaults: bool = False) -> tuple["Config", str | None]:
    """The settings that background work goes by, and what is wrong with the user's file, if anything."""
    from orchestrator.background.live_config import last_good_file
    from orchestrator.config import Config

    try:
        return load_config(), None
    except UsageError as error:
        last_good = last_good_file(Home.locate())
        if not last_good.exists() and not or_defaults:
            raise
        return Config(last_good), f"{error} The last settings that worked stay in force."


@contextmanager
def open_memory(
    option: Path | None, *, config: "Config | None" = None, everywhere: bool = False
) -> Iterator["Memory"]:
    """A project's memory, with the user's edits taken in, and what hooks inject kept up to date."""
    from orchestrator.memory import prebuilt
    from orchestrator.memory.reconcile import reconcile
    from orchestrator.memory.root import Memory
    from orchestrator.store import projects
    from orchestrator.store.database import Database

    project = Project.containing(directory(option))
    home, config = Home.locate(), config or settings_in_force()[0]
    with closing(Database(home.database)) as db:
        memory = Memory(db, home, project)
        reconcile(memory)
        prebuilt.write(memory, config)
        changes = db.changes
        yield memory
        if db.changes != changes or everywhere:
            for each in {project, *(projects.known(db) if everywhere else ())}:
                prebuilt.write(Memory(db, home, each), config)
        prebuilt.write_general(home, config)
