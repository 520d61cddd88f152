"""The shape of the settings. Their defaults and meanings are in config/."""

import json
import os
import re
from contextlib import suppress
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


def _is_a_reply(text: str) -> str:
    with suppress(ValueError):
        if isinstance(json.loads(text), dict) and "{text}" in text:
            return text
    raise ValueError("""must be a JSON object with "{text}" in it, such as '{"context": "{text}"}'""")


def _is_a_variable(name: str) -> str:
    if not re.fullmatch(r"\w+\*?", name):
        raise ValueError("must be a variable's name, or the start of one and a star, such as ACME_*")
    return name


Seconds = Annotated[float, Field(gt=0, le=86_400)]
Amount = Annotated[float, Field(ge=0, le=10_000_000)]
Pattern = Annotated[str, AfterValidator(_compiles)]
Argument = Annotated[str, AfterValidator(_fits_a_process)]
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
AgentChoice = str | Annotated[list[str], Field(min_length=1)]
EventKind = Literal["start", "prompt", "turn", "end", "before_call", "after_call", "subagent"]
ReplyKind = Literal["context", "notice", "deny", "send_back"]
PayloadField = Literal[
    "hook_event_name",
    "session_id",
    "transcript_path",
    "cwd",
    "source",
    "prompt",
    "agent_id",
    "stop_hook_active",
    "tool_name",
    "tool_input",
    "tool_response",
    "command",
    "file_path",
]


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
    # The rest is for a host that is not shipped, where it differs from Claude Code.
    layout: Literal["grouped", "flat"] = "grouped"
    kinds: dict[str, EventKind] = {}
    tools: dict[str, Literal["shell", "edit", "read"]] = {}
    fields: dict[PayloadField, str] = {}
    replies: dict[ReplyKind, Annotated[str, AfterValidator(_is_a_reply)]] = {}
    resumes_without_memory: bool = False


class Agent(Section):
    executable: Argument | None = None
    login: str | None = None
    # For recipes that an upgrade brought: `auto` needs the user's consent, and an own argv sets them aside.
    opt_in: bool = Field(default=False, exclude=True)
    extract: Command | None = None
    consolidate: Command | None = None
    transcripts: Transcripts | None = None
    hooks: Hooks | None = None
    account_env: list[Annotated[str, AfterValidator(_is_a_variable)]] = []
    errors: ErrorPatterns = Field(default_factory=ErrorPatterns)

    @model_validator(mode="after")
    def _hooks_have_a_home(self) -> Self:
        if self.hooks and not self.transcripts:
            raise ValueError("needs `transcripts`, since hooks.file lies in its `home`")
        return self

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
