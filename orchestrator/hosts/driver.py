"""What a driver is, and the one that serves any CLI described in YAML alone."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.agents.guard_client import Finished
from orchestrator.jobs.leftovers import Leftover
from orchestrator.settings.schema import Agent, Command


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


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tokens: int | None = None
    error: str | None = None
    status: int | None = None  # The HTTP status behind the error.
    reason: str | None = None  # Set if the driver knows the cause.
    was_answered: bool = False  # A model ran before the error, even if no count says so.


class Driver:
    def prepare(self, launch: Launch) -> None:
        pass

    def leftovers(self, launch: Launch, argv: list[str]) -> list[Leftover]:
        """What the CLI will leave in its own folders."""
        return []

    def read(self, launch: Launch, finished: Finished) -> Reply:
        if finished.code != 0:
            return failure(finished)
        return Reply(finished.stdout)


def failure(finished: Finished, message: str = "") -> Reply:
    said = message or (finished.stderr.strip() or finished.stdout.strip())[-2000:]
    return Reply(error=f"exit code {finished.code}: {said or 'no message'}")


def total(counts: object, *names: str) -> int | None:
    """The sum of some token counts; None if the CLI reported none of them."""
    found = [counts[name] for name in names if isinstance(counts, dict) and isinstance(counts.get(name), int)]
    return sum(found) if found else None
