"""The commands for the data folder as a whole: backup and restore."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from orchestrator.cli.options import JsonOption
from orchestrator.cli.output import is_interactive, local_time, progress, say, say_json, warn
from orchestrator.hook.data_dir import DataDir
from orchestrator.text.plain import count

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The archive to write, such as afterword.tar.gz.")
    ],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Overwrite the file if it exists.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Save all memory and the settings in one private archive."""
    from orchestrator.commands.backup import back_up
    from orchestrator.memory.database_repair import open_database
    from orchestrator.store import projects

    if file.is_file() and not yes and is_interactive():
        say(f"{file} exists.")
        yes = typer.confirm("Overwrite it?", abort=True)
    data_dir = DataDir.locate()
    with progress("Writing the backup"), closing(open_database(data_dir)) as db:
        back_up(db, data_dir, file, overwrite=yes)
        roots = [project.root for project in projects.known(db)]
    if as_json:
        say_json({"file": str(file.absolute()), "projects": roots})
    else:
        say(f"Wrote {count(len(roots), 'project')}, global memory and the settings to {file}.")
        say("It holds your words unencrypted, and `forget` cannot reach it.")


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An archive that `backup` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Replace what is here without asking.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Replace all memory and the settings with a backup's. What was here is kept as a backup."""
    from orchestrator.commands.restore import Restore

    with progress("Reading the backup"):
        plan = Restore.of(DataDir.locate(), file)
    made = local_time(plan.archive.made_at.isoformat())
    if plan.replaces_data and not yes and is_interactive():
        say(f"The backup of {made} will replace the settings, and all memory in {plan.data_dir.path}.")
        yes = typer.confirm("Go on? What is here is kept as a backup.", abort=True)
    with progress("Restoring"):
        result = plan.carry_out(may_replace=yes)
    for warning in result["warnings"]:
        warn(warning)
    if as_json:
        say_json(result)
        return
    say(f"Restored {count(len(result['projects']), 'project')} and global memory, as of {made}.")
    if number := result["still_forgotten"]:
        say(f"Left out {count(number, 'fact')} that you have forgotten since.")
    if result["replaced"]:
        say(f"What was here is kept in {result['replaced']}.")
    say("Hooks are not part of a backup: run `afterword install` to set them up.")
