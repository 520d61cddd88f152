"""The records that hooks leave in the spool. Hooks of version 0.1 write the same keys."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    host: str = Field(alias="tool")
    at: float


class HookFailure(_Record):
    kind: Literal["failed", "skipped"]
    reason: str


class _SessionRecord(_Record):
    session_id: str
    path: str  # The transcript, as the host named it.
    cwd: str
    root: str


class Injection(_SessionRecord):
    kind: Literal["injected"]
    source: str
    bytes: int
    given: list[list[str]] = []  # The ids of each entry.
    matched: list[str] = []  # The ids of the entries that matched a prompt or a call.


class Stop(_SessionRecord):
    kind: Literal["stopped", "sent_back"]
    by: list[str]  # The ids of the rules whose checks did it.


class SessionEvent(_SessionRecord):
    # `turns` is every nth turn, when a live session is read. `named` is an end that `capture` reports.
    kind: Literal["start", "turn", "turns", "end", "named"]

    @property
    def has_ended(self) -> bool:
        return self.kind in ("end", "named")


SpoolRecord = HookFailure | Injection | Stop | SessionEvent
_ANY_RECORD: TypeAdapter[SpoolRecord] = TypeAdapter(
    Annotated[SpoolRecord, Field(discriminator="kind")], config=ConfigDict(defer_build=True)
)


def parse_record(content: dict[str, Any]) -> SpoolRecord:
    """The record that a spooled file holds. Raises ValueError if it is none."""
    return _ANY_RECORD.validate_python(content)
