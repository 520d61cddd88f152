"""Shell completion: the `completion` command, and the values that Tab offers.

Nothing here reads the data folder, so only the shipped agents are offered.
"""

from enum import StrEnum
from typing import Annotated

import typer
from typer.completion import completion_init, get_completion_script  # type: ignore[attr-defined]

from orchestrator.cli.output import say
from orchestrator.hook.dialects import DIALECTS

commands = typer.Typer()
completion_init()  # Typer does this only along with its own options, one of which edits the shell's files.


class Shell(StrEnum):
    BASH = "bash"
    ZSH = "zsh"
    FISH = "fish"


@commands.command()
def completion(shell: Annotated[Shell, typer.Argument(metavar="SHELL", help="bash, zsh or fish.")]) -> None:
    """Print the script that makes Tab complete these commands.

    It changes no file. To switch it on, add one line:

    \b
    ~/.bashrc                   eval "$(afterword completion bash)"
    ~/.zshrc, after compinit    eval "$(afterword completion zsh)"
    ~/.config/fish/config.fish  afterword completion fish | source
    """
    say(get_completion_script(prog_name="afterword", complete_var="_AFTERWORD_COMPLETE", shell=shell))


def hosts_with_hooks() -> list[str]:
    return list(DIALECTS)


def stores() -> list[str]:
    from orchestrator.hosts.registry import WITH_NOTES

    return list(WITH_NOTES)


def agents() -> list[str]:
    from orchestrator.settings.loading import shipped

    return [*(name for name, agent in shipped()["agents"].items() if "extract" in agent), "builtin", "auto"]


def setting_keys(incomplete: str) -> list[str]:
    """The many keys of each agent are offered only once `agents.` is typed."""
    from orchestrator.settings.keys import every
    from orchestrator.settings.loading import shipped

    names = every(shipped()["agents"])
    depth = max(1, incomplete.count("."))
    return [name for name in names if name.count(".") == depth and "*" not in name]
