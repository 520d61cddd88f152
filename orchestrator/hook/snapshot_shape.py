"""The shape of a snapshot: the file that `recall/` writes for a project, and from which hooks inject.

Hooks import this only to be type-checked, since `typing` is slow to import.
"""

from typing import Literal, NotRequired, TypedDict

from orchestrator.hook.check_shape import Check

Occasion = Literal["whole", "partial", "update", "matches", "reminder", "subagent", "recap"]
# What an entry is to a session. `general` is a rule for every project, and `note` is advice.
Group = Literal["withdrawn", "pinned", "rule", "general", "habit", "note"]


class Wording(TypedDict):
    """The text around the entries. With `after_count`, the number of entries left out follows the opening."""

    opening: str
    after_count: str
    closing: str


class Line(TypedDict):
    """One entry of memory, as a session is told it."""

    text: str
    ids: list[str]
    group: Group
    native: NotRequired[str | None]  # The host from whose own store it came.
    paths: NotRequired[list[str]]  # It is left out while one of these is gone.
    mark: NotRequired[str]  # The same for an instruction file's item that says it word for word.
    share: NotRequired[str]  # The kind whose share of the room it may use.
    waits: NotRequired[bool]  # Whether a tool call can bring it later.
    successor: NotRequired[str | None]  # Of a withdrawn entry.
    version: NotRequired[str]  # Changes with its words, and when advice becomes a rule.


class Triggers(TypedDict):
    """What brings an entry at a tool call. Each tuple ends with the entry's place in `triggered`."""

    paths: list[tuple[str, str, int]]  # A text that every matching path holds, and the glob.
    commands: list[tuple[str, list[str], int]]  # The program, and all the words.
    errors: list[tuple[str, list[str], int]]  # The longest piece of the symptom, and all its pieces.


class BuiltFrom(TypedDict):
    """All that the lines are built from, but for the settings."""

    version: int
    global_version: int
    outer_versions: dict[str, int]  # Of the repositories around a submodule, by their ids.
    command: str
    tool_hosts: list[str]
    day: int  # Entries fade by the day.


class Stuck(TypedDict):
    since: float
    line: str


class Changed(TypedDict):
    revision: int
    line: str


class Queued(TypedDict):
    """A line for the next notice. These have a file of their own, which serves every project."""

    at: int  # No two lines have the same.
    project: str
    line: str


class Budget(TypedDict):
    runs_per_day: int
    tokens_per_day: int


class HookSettings(TypedDict, total=False):
    enabled: bool
    max_bytes: int
    per_prompt: bool
    tool_calls: bool
    subagents: bool
    every_n_turns: int


class Snapshot(HookSettings, total=False):
    """Empty if the file is missing or broken, and without entries or wording where recall is off.

    Tool hooks read a second file of this shape, which has the entries with a trigger.
    """

    root: str
    id: str
    entries: list[Line]  # In the order of their claim to room. They are more than fit.
    left_out: int  # How many more there are.
    withdrawn: list[Line]  # The latest. One that was forgotten has no text.
    withdrawn_before: float  # When the latest of the others left.
    replacement: list[Line]  # Says that a block takes the place of all earlier ones.
    notes: dict[str, str]  # What follows a fact's text, by its id. The entries have theirs already.
    wording: dict[Occasion, Wording]
    headings: dict[Group, str]  # In the order in which the groups are shown.
    tool_hosts: list[str]  # Those whose tool calls reach our hook.
    stuck: Stuck | None
    changed: Changed | None
    built_from: BuiltFrom | None
    settings: str  # The mark of the settings that it was built with.
    settings_stamp: list[int] | None
    stamps: dict[str, list[int]] | None  # Of the pages. None while an edit has not been taken in.
    # Only in the file for tool hooks:
    triggers: Triggers
    triggered: list[bytes]  # An entry each. They follow on lines of their own, since a call needs few.
    checks: list[Check]
    # Only in global memory's snapshot:
    budget: Budget
    folders: list[tuple[str, HookSettings | bool]]  # Version 0.1 wrote only `enabled`.
