"""Building a command line, and giving up the parts that a version of a CLI refuses."""

import re

from orchestrator.errors import JobError
from orchestrator.hosts.driver import Launch

_PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


def fill(text: str, placeholders: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: placeholders.get(match[1], match[0]), text)


def _has_option(group: list[str], option: str) -> bool:
    """Whether a group of arguments holds an option, as a flag or as part of a dotted key."""
    wanted = option.lstrip("-")
    names = (argument.lstrip("-").partition("=")[0] for argument in group)
    return any(wanted == name or wanted in name.split(".") or name.startswith(wanted + ".") for name in names)


def _accepted(groups: list[list[str]], refused: set[str]) -> list[list[str]]:
    return [group for group in groups if not any(_has_option(group, option) for option in refused)]


def build(launch: Launch, refused: set[str]) -> list[str]:
    """The argv without the optional parts in `refused`. Anything else that was refused is an error."""
    argv = launch.command.argv[1:]
    if launch.command.model is None and "{model}" in argv:  # Leave the choice to the CLI.
        at = argv.index("{model}")
        argv = argv[: max(0, at - 1)] + argv[at + 1 :]
    for alternatives in [[argv], *launch.required]:
        if not _accepted(alternatives, refused):
            option = next(option for option in sorted(refused) if _has_option(alternatives[-1], option))
            raise JobError(
                "agent_failed",
                f"This version of {launch.executable} refuses {option}, which keeps the agent "
                "confined, so it was not run without. Upgrade it, or choose another agent.",
            )
    configured = [argv, *_accepted(launch.command.optional, refused)]
    added = [*(_accepted(each, refused)[0] for each in launch.required), *_accepted(launch.optional, refused)]
    filled = [fill(argument, launch.placeholders) for group in configured for argument in group]
    return [launch.executable, *filled, *(argument for group in added for argument in group)]


def refused_option(launch: Launch, argv: list[str], stderr: str) -> str | None:
    """The option of ours that the CLI says it does not know, if any."""
    for pattern in launch.agent.errors.unknown_option:
        if match := re.search(pattern, stderr):
            option = match[1] if match.re.groups else match[0]
            if _has_option(argv[1:], option):
                return option
    return None
