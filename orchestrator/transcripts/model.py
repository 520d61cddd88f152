"""What every reader produces."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from orchestrator.text.plain import count

Record = dict[str, Any]

# The last two are never shown to a model. They are kept to trace where words first came from:
# `attached` is outside text that reached the agent by another way than a tool's result, and
# `recalled` is an instruction file or injected memory.
Role = Literal["user", "assistant", "command", "output", "attached", "recalled"]
HIDDEN_ROLES = ("attached", "recalled")

SessionKind = Literal["main", "headless", "subagent", "empty"]
Action = Literal["shell", "edit", "other"]


@dataclass(frozen=True)
class Note:
    """What an agent saved to memory by itself."""

    text: str
    is_ours: bool  # Saved with our `remember`, and not in the host's own memory.


@dataclass(slots=True)
class Turn:
    role: Role
    text: str
    at: float = 0
    anchor: str = ""  # What tells this turn from another with the same text; forks keep it.
    failed: bool = False
    action: Action = "other"
    key: int = 0
    note: Note | None = None
    cwd: str | None = None  # Where the session stood, if the format records that for each turn.
    keyed_text: str | None = None  # What the key is made from, if not the text.
    is_rewound: bool = False  # The user took it back.
    is_denial: bool = False  # An output that only says that a check stopped the call.
    paths: tuple[str, ...] = ()  # The files that an edit changes, as it names them.


@dataclass
class Header:
    host: str
    thread_id: str = ""
    cwd: str | None = None
    cwd_hash: str | None = None
    kind: SessionKind = "main"
    may_have_a_person: bool = False  # Headless by its label, but editors drive the host that way too.
    last_cwd: str | None = None
    # What the host noted of the repository. It tells whose a worktree was, after that is gone.
    main_tree: str | None = None
    origin_url: str | None = None
    path: Path | None = None
    lineage: str = ""  # Shared by a fork and the session whose history it copies.
    model: str | None = None  # The one that it last talked to, in a host that serves many vendors.
    endpoint: str | None = None  # A hash of the address at which it reached that model.


_DAMAGE = {
    "corrupt": "skipped {} of broken or unfinished JSON",
    "oversized": "skipped {} over 32 MB",
    "oversized_document": "skipped {} of many lines and over 256 MB",
    "unknown_type": "skipped {} of an unknown type",
    "unknown_message": "did not take {} of an unknown shape for your words",
    "invalid_utf8": "replaced invalid UTF-8 in {}",
}


@dataclass
class Damage:
    """What had to be skipped or repaired in a file, by kind."""

    counts: Counter[str] = field(default_factory=Counter)

    def note(self, kind: str) -> None:
        self.counts[kind] += 1

    def __str__(self) -> str:
        return "; ".join(
            _DAMAGE[kind].format(count(number, "record")) for kind, number in self.counts.items()
        )


class OpenCalls:
    """Holds each tool call back until its result comes, so that the two stand together."""

    def __init__(self) -> None:
        self._calls: dict[str, Turn] = {}

    def __len__(self) -> int:
        return len(self._calls)

    def open(self, call_id: object, command: Turn) -> Iterator[Turn]:
        if earlier := self.close(call_id):
            yield earlier
        self._calls[str(call_id)] = command

    def close(self, call_id: object) -> Turn | None:
        return self._calls.pop(str(call_id), None)

    def flush(self) -> Iterator[Turn]:
        yield from self._calls.values()
        self._calls.clear()
