"""Options that several commands share, and opening what they name."""

import os
import re
import shlex
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from orchestrator.cli.output import warn
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir

if TYPE_CHECKING:
    from orchestrator.memory.root import ProjectMemory
    from orchestrator.settings.loading import Config

ProjectOption = Annotated[
    Path | None,
    typer.Option("--project", metavar="DIR", help="The project to act on, instead of the current folder's."),
]
ReplacesOption = Annotated[
    list[str] | None,
    typer.Option("--replaces", metavar="ID", help="An entry that no longer holds. It can be repeated."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_SUGGESTED = re.compile(r"`afterword ([a-z]+)([^`]*)`")
_TAKE_GLOBAL = ("export", "history", "review", "rollback", "sync")
_TAKE_NO_PROJECT = ("projects", "install", "uninstall", "watch")


@dataclass
class _Given:
    """Which memory the running command was told to act on."""

    project: Path | None = None
    is_global: bool = False


given = _Given()


def _note_global(is_global: bool) -> bool:
    given.is_global = is_global
    return is_global


GlobalOption = Annotated[
    bool, typer.Option("--global", callback=_note_global, help="The memory that every project shares.")
]


def in_scope(message: str) -> str:
    """Make each command that a message suggests act on the same memory as the running one."""

    def complete(command: re.Match[str]) -> str:
        name, rest = command.groups()
        if {"--all", "--global", "--project"} & set(rest.split()):
            return command[0]
        if given.is_global and name in _TAKE_GLOBAL:
            rest += " --global"
        elif given.project and name not in _TAKE_NO_PROJECT:
            rest += f" --project {shlex.quote(os.path.abspath(os.path.expanduser(given.project)))}"
        return f"`afterword {name}{rest}`"

    return _SUGGESTED.sub(complete, message)


def directory(option: Path | None) -> Path:
    """The folder that --project names, before or after the command, or else the current one."""
    chosen = option or given.project
    if chosen is None:
        return Path.cwd()
    given.project = chosen
    chosen = Path(os.path.expanduser(chosen))
    if not chosen.is_dir() and not _has_memory(chosen):
        raise UsageError(f"--project {chosen} is not a folder. Name the project's folder, or one inside it.")
    return chosen


def _has_memory(folder: Path) -> bool:
    from orchestrator.commands.path import locate

    return os.path.isdir(locate(DataDir.locate(), folder)["memory_root"])


def load_config(agent: str | None = None) -> "Config":
    from orchestrator.settings.loading import Config

    config = Config(DataDir.locate().config_file, agent)
    for warning in config.warnings:
        warn(warning)
    return config


def settings_in_force(*, or_defaults: bool = False) -> tuple["Config", str | None]:
    from orchestrator.settings import live

    return live.settings_in_force(DataDir.locate(), or_defaults=or_defaults)


def open_memory(
    option: Path | None, *, config: "Config | None" = None, reads_only: bool = False
) -> "AbstractContextManager[ProjectMemory]":
    from orchestrator.commands.opening import opened

    return opened(
        DataDir.locate(),
        directory(option),
        lambda: config or settings_in_force()[0],
        reads_only=reads_only,
        warn=warn,
    )
