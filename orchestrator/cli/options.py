"""Options that several commands share, and opening what they name."""

from contextlib import AbstractContextManager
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
GlobalOption = Annotated[bool, typer.Option("--global", help="The memory that every project shares.")]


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


def open_memory(
    option: Path | None, *, config: "Config | None" = None, reads_only: bool = False
) -> "AbstractContextManager[Memory]":
    from orchestrator.memory.opening import opened

    return opened(
        Home.locate(),
        Project.containing(directory(option)),
        lambda: config or settings_in_force()[0],
        reads_only=reads_only,
    )
