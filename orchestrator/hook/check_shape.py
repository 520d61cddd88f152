"""The shape of a check. Hooks import this only to be type-checked, since `typing` is slow to import."""

from typing import TypedDict


class Flags(TypedDict):
    """What a check stops, by the names of the flags of `enforce`."""

    command: list[str]  # Any of these,
    unless: list[str]  # unless it has any of these arguments,
    after: list[str]  # or all of these have run since the last edit.
    edit: list[str]
    finish: bool
    block: bool


class Check(Flags):
    id: str  # Of its rule.
    rule: str
