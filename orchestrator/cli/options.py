"""Options that several commands share, and opening what they name."""

import os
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
    chosen = Path(os.path.expanduser(chosen))
    if not chosen.is_dir() and not Home.locate().memory_root(Project.containing(chosen).id).is_dir():
        raise UsageError(f"--project {chosen} is not a folder. Name the project's folder, or one inside it.")
    return chosen


def load_config(agent: str | None = None) -> "Config":
    from orchestrator.config import Config

    return Config(Home.locate().config_file, agent)


def settings_in_force(*, or_defaults: bool = False) -> tuple["Config", str | None]:
    from orchestrator.background import live_config

    return live_config.settings_in_force(Home.locate(), or_defaults=or_defaults)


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
