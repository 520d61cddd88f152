"""The shape of the settings. Their defaults and meanings are in config/."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from orchestrator.settings.stages import Stage
from orchestrator.text.redaction import REDACTED, redact


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"is not a regular expression ({error})") from None
    return pattern


def _fits_a_process(text: str) -> str:
    if "\0" in text:
        raise ValueError("must not hold a NUL character")
    return text


def _name_folders(patterns: list[str]) -> list[str]:
    if any(not pattern.strip("./") or "\0" in pattern for pattern in patterns):
        raise ValueError("needs full paths or names of folders, such as ~/clients or acme-*")
    return patterns


def _names_the_file(argv: list[str]) -> list[str]:
    if argv and not any("{path}" in word for word in argv[1:]):
        raise ValueError('needs the argument "{path}", which stands for the session\'s file')
    return argv


Seconds = Annotated[float, Field(gt=0, le=86_400)]
Amount = Annotated[float, Field(ge=0, le=10_000_000)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Argument = Annotated[str, AfterValidator(_fits_a_process)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
AgentChoice = str | Annotated[list[str], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Capture(Section):
    enabled: bool
    headless: bool
    max_age_days: Amount
    min_idle_minutes: Amount
    max_sessions_per_run: int = Field(ge=1)
    every_n_turns: int = Field(ge=1)
    exclude: Annotated[Names, AfterValidator(_name_folders)]


class Extract(Section):
    agent: AgentChoice
    timeout_seconds: Seconds
    concurrency: int = Field(ge=1, le=16)
    chunk_tokens: int = Field(ge=100, le=200_000)
    boundary_tokens: int = Field(ge=0)
    merge_threshold: int = Field(ge=2)
    habit_sessions: int = Field(ge=1)


class Consolidate(Section):
    agent: AgentChoice
    mode: Literal["write", "json"]
    schedule: Literal["after_session", "daily_log"]
    min_interval_minutes: Amount
    timeout_seconds: Seconds
    lease_seconds: Seconds
    heartbeat_seconds: Seconds

    @model_validator(mode="after")
    def _heartbeat_keeps_the_lease(self) -> Self:
        if self.heartbeat_seconds >= self.lease_seconds:
            raise ValueError("needs a heartbeat_seconds below its lease_seconds; a quarter of it works well")
        return self


class Recall(Section):
    enabled: bool
    max_bytes: int = Field(ge=1000, le=9000)
    per_prompt: bool
    tool_calls: bool
    subagents: bool


class Budget(Section):
    runs_per_day: int = Field(ge=0)
    tokens_per_day: int = Field(ge=0)


class Sync(Section):
    automatic: bool
    timeout_seconds: Seconds


class Command(Section):
    """How to launch an agent for one stage."""

    argv: list[Argument] = Field(min_length=1)
    optional: list[Annotated[list[Argument], Field(min_length=1)]] = []
    model: Argument | None = None
    env: dict[Argument, Argument] = {}
    unset_env: Names = []


class Transcripts(Section):
    home_env: str | None = None
    home: str
    globs: Names
    convert: Annotated[list[Argument], AfterValidator(_names_the_file)] = []
    convert_timeout_seconds: Seconds = 30

    def folder(self) -> Path:
        """The host's home, as this process's environment has it."""
        return Path(os.path.realpath(os.path.expanduser(os.environ.get(self.home_env or "") or self.home)))

    def usual_folder(self) -> Path:
        """The host's home when no variable names another."""
        return Path(os.path.realpath(os.path.expanduser(self.home)))


class ErrorPatterns(Section):
    auth: list[Pattern] = []
    quota: list[Pattern] = []
    unavailable: list[Pattern] = []
    context_overflow: list[Pattern] = []
    unknown_option: list[Pattern] = []


class Hooks(Section):
    file: str  # Below the home of `transcripts`, unless the next two name another.
    home: str | None = None
    home_env: str | None = None
    # The fields of each handler, and its `matcher`. YAML is loaded as text, so a number is tried first.
    events: dict[str, dict[str, Annotated[int | str, Field(union_mode="left_to_right")]]]


class Agent(Section):
    executable: Argument | None = None
    login: str | None = None
    extract: Command | None = None
    consolidate: Command | None = None
    transcripts: Transcripts | None = None
    hooks: Hooks | None = None
    errors: ErrorPatterns = Field(default_factory=ErrorPatterns)

    def command(self, stage: Stage) -> Command | None:
        return self.extract if stage == "extract" else self.consolidate


class Settings(Section):
    capture: Capture
    extract: Extract
    consolidate: Consolidate
    recall: Recall
    budget: Budget
    sync: Sync
    agents: dict[str, Agent]

    def for_display(self) -> dict[str, Any]:
        """As plain data, without the keys that the user gave an agent."""
        shown = self.model_dump()
        for agent in shown["agents"].values():
            for command in filter(None, (agent["extract"], agent["consolidate"])):
                command["argv"] = [
                    word if redact(f"{flag} {word}").endswith(word) else REDACTED
                    for flag, word in zip(["", *command["argv"]], command["argv"], strict=False)
                ]
                command["env"] = {
                    name: redact(f"{name}={value}").partition("=")[2]
                    for name, value in command["env"].items()
                }
        return shown
