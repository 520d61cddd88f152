"""The record of what the gate had to put right. It names ids and files, never their text."""

from collections.abc import Iterable

from orchestrator.text.plain import one_line, shorten
from orchestrator.text.redaction import redact

MAX_SUBJECTS = 50


class Mends:
    def __init__(self) -> None:
        self.subjects: dict[str, list[str]] = {}
        self.merges: list[tuple[str, str]] = []  # Which fact went into the entry of which rule.

    def add(self, mend: str, subjects: Iterable[str]) -> None:
        for subject in subjects:
            self.subjects.setdefault(mend, []).append(shorten(redact(one_line(subject)), 200))

    def merge(self, ids: Iterable[str], into: str) -> None:
        pairs = [(id_, into) for id_ in ids if id_ != into]
        self.merges += pairs
        self.add("rules_merged", map(" into ".join, pairs))

    def for_log(self) -> dict[str, list[str]]:
        """The mends, with long lists cut short."""
        return {
            mend: subjects
            if len(subjects) <= MAX_SUBJECTS
            else [*subjects[:MAX_SUBJECTS], f"and {len(subjects) - MAX_SUBJECTS} more"]
            for mend, subjects in self.subjects.items()
        }
