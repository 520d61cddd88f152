"""The `config` command: printing the settings, and changing one."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli import completion
from orchestrator.cli.options import JsonOption, ProjectOption, directory, given, load_config, open_memory
from orchestrator.cli.output import say, say_json
from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir

commands = typer.Typer()


class Action(StrEnum):
    SET = "set"
    UNSET = "unset"


@commands.command(context_settings={"ignore_unknown_options": True})  # A value may start with a dash.
def config(
    action: Annotated[
        Action | None, typer.Argument(metavar="[set|unset]", help="Without one, it prints the settings.")
    ] = None,
    key: Annotated[
        str | None,
        typer.Argument(
            metavar="[KEY]", help="Such as budget.tokens_per_day.", autocompletion=completion.setting_keys
        ),
    ] = None,
    value: Annotated[
        str | None, typer.Argument(metavar="[VALUE]", help="Text, a number, or a list: '[codex, claude]'.")
    ] = None,
    project: ProjectOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the project's settings, or change one.

    `set` and `unset` hold for all projects, or with --project for that folder.
    """
    if action is None:
        _print(project, as_json=as_json)
        return
    from orchestrator.commands.config import change

    if key is None or (value is None) != (action == Action.UNSET):
        raise UsageError("Give `config set KEY VALUE` or `config unset KEY`. Nothing was changed.")
    if value and value.startswith("--"):
        raise UsageError(f"No such option: {value}. If it is the value, put it in quotes of its own.")
    here = directory(project)
    result = change(
        DataDir.locate().config_file, key, value, Path(os.path.abspath(here)) if given.project else None
    )
    with open_memory(project, config=load_config()):
        pass  # Opening brings what sessions are told up to date, in every project.
    if as_json:
        say_json(result)
    elif result["changed"]:
        say(f"{'Set' if action == Action.SET else 'Unset'} {result['key']} in {result['file']}.")
    else:
        state = "has that value already" if action == Action.SET else "is not set"
        say(f"{result['key']} {state} in {result['file']}.")


def _print(project: Path | None, *, as_json: bool) -> None:
    import yaml

    from orchestrator.commands.opening import project_of

    loaded = load_config()
    settings = loaded.for_project(project_of(DataDir.locate(), directory(project))).for_display()
    if as_json:
        say_json(settings)
        return
    say(f"# Your changes go in {loaded.file}{'' if loaded.file.exists() else ' (not there yet)'}")
    say(
        yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100),
        end="",
    )
