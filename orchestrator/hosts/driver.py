"""What a driver is, and the one that serves any CLI described in YAML alone."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from orchestrator.errors import Reason
from orchestrator.jobs.leftovers import Leftover
from orchestrator.jobs.processes import End
from orchestrator.settings.schema import Agent, Command
from orchestrator.transcripts.model import Header


@dataclass(frozen=True)
class Finished:
    """How a command ended, and what it printed."""

    end: End
    code: int
    stdout: str
    stderr: str
    is_cut: bool  # Whether stdout is only the end of what was printed.


@dataclass
class Launch:
    """One launch in the making. A driver adds what YAML cannot say."""

    agent: Agent
    command: Command
    executable: str
    prompt: str
    timeout: float
    cwd: Path
    writes: bool
    scratch: Path
    env: dict[str, str]
    placeholders: dict[str, str]
    probe: Callable[[list[str]], Finished]  # Runs the CLI with other arguments; no model is called.
    # Groups of arguments. Of each list of alternatives, the first that the CLI accepts is used.
    required: list[list[list[str]]] = field(default_factory=list)
    optional: list[list[str]] = field(default_factory=list)
    session: Header | None = None  # The one whose model has seen the input already, if any has.


@dataclass(frozen=True)
class Reply:
    """What a driver made of a CLI's output."""

    text: str = ""
    tokens: int | None = None
    error: str | None = None
    status: int | None = None  # The HTTP status behind the error.
    reason: Reason | None = None  # Set if the driver knows the cause.
    was_answered: bool = False  # A model ran before the error, even if no count says so.


class Driver:
    uses_session_model = (
        False  # Whether it asks for the model of `Launch.session` if the recipe names no model.
    )
    # The placeholder that it fills. A recipe without that is the user's own, and is run as it is.
    placeholder: str | None = None

    @classmethod
    def for_recipe(cls, command: Command) -> "Driver":
        is_served = not cls.placeholder or any(f"{{{cls.placeholder}}}" in word for word in command.argv)
        return cls() if is_served else Driver()

    def prepare(self, launch: Launch) -> None:
        """Add to a launch what depends on this machine."""

    def leftovers(self, launch: Launch, argv: list[str]) -> list[Leftover]:
        """What the CLI will leave in its own folders."""
        return []

    def read(self, launch: Launch, finished: Finished) -> Reply:
        """The answer or the error in what the CLI printed."""
        if finished.code != 0:
            return failure(finished)
        return Reply(finished.stdout)


def inherited_environment(command: Command) -> dict[str, str]:
    """Our own variables, without those that a recipe removes."""
    return {
        name: value
        for name, value in os.environ.items()
        if not any(fnmatchcase(name, pattern) for pattern in command.unset_env)
    }


def failure(finished: Finished, message: str = "") -> Reply:
    """The reply of a launch that failed. Without a message, the CLI's last words are used."""
    said = message or (finished.stderr.strip() or finished.stdout.strip())[-2000:]
    return Reply(error=f"exit code {finished.code}: {said or 'no message'}")


def total(counts: object, *names: str) -> int | None:
    """The sum of some token counts; None if the CLI reported none of them."""
    found = [counts[name] for name in names if isinstance(counts, dict) and isinstance(counts.get(name), int)]
    return sum(found) if found else None
