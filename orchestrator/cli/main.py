"""The `afterword` command, and the one place where errors become messages.

Commands import what they need when they run, so that `--help` does not pay for the pipeline.
"""

import os
import sqlite3
import sys
import traceback
from contextlib import suppress
from typing import Annotated

import typer

from orchestrator.cli import (
    background,
    backup,
    completion,
    config,
    control,
    enforce,
    exchange,
    inspecting,
    install,
    listing,
    pipeline,
    projects,
    reading,
    review,
)
from orchestrator.cli.options import ProjectOption, given, in_scope
from orchestrator.cli.output import say, warn
from orchestrator.cli.overview import GroupedCommands
from orchestrator.errors import AfterwordError, Cancelled
from orchestrator.files import write_atomically
from orchestrator.hook.data_dir import DataDir

app = typer.Typer(
    cls=GroupedCommands,
    help="One memory for your coding agents.\n\n\b\n"
    "`afterword install` sets it up.\n`afterword run --since 60d` reads in a project's history.",
    epilog="`afterword COMMAND --help` tells more about each.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for group in (
    install,
    background,
    pipeline,
    listing,
    reading,
    control,
    enforce,
    review,
    exchange,
    backup,
    projects,
    inspecting,
    config,
    completion,
):
    app.add_typer(group.commands)


def _print_version(context: typer.Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:  # A shell that completes a line would run the output.
        from importlib.metadata import version

        say(f"afterword {version('afterword')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    project: ProjectOption = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    given.project, given.is_global = project, False


def _open_closed_streams() -> None:
    """A caller that closed a stream wants nothing from it, and a file of ours must not get its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))


def _explain(error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and _is_in_a_deleted_folder():
        return "the current folder no longer exists. Change to one that does, or give --project a full path"
    if error.strerror is None:
        return str(error)
    file = error.filename2 or error.filename
    return f"{file}: {error.strerror}" if file else error.strerror


def _is_in_a_deleted_folder() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False


def main() -> None:
    os.umask(0o077)
    _open_closed_streams()
    try:
        app(prog_name="afterword")
    except AfterwordError as error:
        warn(in_scope(f"afterword: {error}"))
        sys.exit(error.exit_code)
    except Cancelled:
        warn("afterword: stopped. What was finished is saved; run it again for the rest.")
        sys.exit(130)
    except sqlite3.DatabaseError as error:
        from orchestrator.memory.database_repair import explain

        warn(f"afterword: {explain(DataDir.locate(), error)}")
        sys.exit(1)
    except OSError as error:
        warn(f"afterword: {_explain(error)}.")
        sys.exit(1)
    except Exception as error:
        report = DataDir.locate().crash_log
        with suppress(OSError):  # Only the frames: the message may hold a transcript's words.
            write_atomically(report, "".join(traceback.format_tb(error.__traceback__)))
        warn(f"afterword: internal error: {error!r}. Please report it with {report}.")
        sys.exit(1)
