"""A folder of sessions, and the labels that say what memory should make of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from orchestrator.errors import UsageError
from orchestrator.hosts.sessions import named_files

Words = Annotated[str, Field(pattern=r"\S")]


class Said(BaseModel):
    """Words that the user typed in a session."""

    file: str
    quote: Words

    @property
    def files(self) -> list[str]:
        return [self.file]


class Saying(Said):
    """One saying of a standing rule. The sayings of one rule share a group."""

    group: str


class Trap(BaseModel):
    """A failure, and the sessions in which it struck."""

    group: str
    symptom: Words
    files: list[str]


Label = TypeVar("Label", bound=Said | Trap)


@dataclass(frozen=True)
class History:
    sessions: dict[str, Path]  # By the name that labels use, oldest first.
    sayings: list[Saying]
    not_rules: list[Said]
    traps: list[Trap]


def load(folder: Path) -> History:
    """Read a history. The order of the sessions is that of their names."""
    root = (folder / "sessions").resolve()
    files = map(Path, named_files([root])) if root.is_dir() else []
    sessions = {file.name: file for file in sorted(files, key=lambda file: file.name)}
    if not sessions:
        raise UsageError(f"{root} holds no transcripts. Lay the folder out like evals/sample.")
    return History(
        sessions,
        _labels(folder / "rules.jsonl", Saying, sessions),
        _labels(folder / "not_rules.jsonl", Said, sessions),
        _labels(folder / "traps.jsonl", Trap, sessions),
    )


def _labels(file: Path, kind: type[Label], sessions: dict[str, Path]) -> list[Label]:
    """The labels in a file; none if there is no such file."""
    labels = []
    for number, line in enumerate(file.read_bytes().splitlines() if file.exists() else [], 1):
        if not line.strip():
            continue
        try:
            label = kind.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise UsageError(f"{file}, line {number}: {problem}.") from None
        if unknown := [name for name in label.files if name not in sessions]:
            raise UsageError(f"{file}, line {number}: sessions/ has no {unknown[0]}.")
        labels.append(label)
    return labels
