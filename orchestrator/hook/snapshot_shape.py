"""The shape of a snapshot: the file that `recall/` writes for a project, and from which hooks inject.

Hooks import this only to be type-checked, since `typing` is slow to import.
"""

from typing import Literal, TypedDict

Occasion = Literal["whole", "partial", "update", "matches", "recap"]


class Wording(TypedDict):
    """The text around the entries. With `after_count`, the number of entries left out follows the opening."""

    opening: str
    after_count: str
    closing: str


class Line(TypedDict):
    """One entry of memory, as a session is told it."""

    text: str
    ids: list[str]
    native: str | None  # The host from whose own store it came.
    paths: list[str]  # It is left out while one of these is gone.


class BuiltFrom(TypedDict):
    """All that the lines are built from, but for the settings."""

    version: int
    global_version: int
    command: str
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
    every_n_turns: int


class Snapshot(HookSettings, total=False):
    """Empty if the file is missing or broken, and without entries or wording where recall is off."""

    root: str
    id: str
    entries: list[Line]
    left_out: int
    notes: dict[str, str]  # What follows a fact's text, by its id. The entries have theirs already.
    wording: dict[Occasion, Wording]
    stuck: Stuck | None
    changed: Changed | None
    built_from: BuiltFrom | None
    settings: str  # The mark of the settings that it was built with.
    settings_stamp: list[int] | None
    stamps: dict[str, list[int]] | None  # Of the pages. None while an edit has not been taken in.
    # Only in global memory's snapshot:
    budget: Budget
    folders: list[tuple[str, HookSettings | bool]]  # Version 0.1 wrote only `enabled`.
