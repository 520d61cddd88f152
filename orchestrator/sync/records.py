"""The files on the remote. Each is named after its content, so two machines can never conflict."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from orchestrator.memory.pages import without_citations
from orchestrator.store.facts import fact_id
from orchestrator.store.sync import Standing, Status
from orchestrator.sync.git import Blob, Clone
from orchestrator.text.plain import one_line

FORMAT = 1
MAX_BYTES = 64_000
_PATH = re.compile(r"records/[0-9a-f]{2}/([0-9a-f]{8,64})-([0-9a-f]{16})\.json")
_Counter = Annotated[int, Field(ge=0, lt=2**31)]


class SyncRecord(BaseModel):
    version: Literal[1]
    type: Status
    id: str = Field(pattern="^[0-9a-f]{12}$")
    author: str = Field(pattern=r"^[^\s<>\x00-\x1f]{1,200}$")
    machine: str = Field(max_length=200)
    time: float = Field(ge=0, lt=1e11)
    generation: _Counter
    clock: _Counter
    successor: str = Field(default="", pattern="^([0-9a-f]{12})?$")
    text: str = ""
    kind: Literal["preference", "decision", "pitfall", "procedure", "reference"] = "reference"
    source: Literal["user", "command", "assistant", "imported", "output"] = "imported"
    protected: bool = False
    when: str | None = None  # Version 0.1 ignores these two.
    private: bool = False

    @model_validator(mode="after")
    def _text_is_the_one_that_the_id_names(self) -> Self:
        is_one_entry = self.text.strip() and self.text == without_citations(one_line(self.text))
        if not (is_one_entry and fact_id(self.text) == self.id if self.type == "fact" else not self.text):
            raise ValueError
        return self

    @property
    def standing(self) -> Standing:
        return Standing(
            self.author.casefold(),
            self.id,
            self.type,
            self.generation,
            self.clock,
            self.successor,
            is_shared=True,
            is_private=self.private,
        )

    def as_file(self) -> tuple[str, bytes]:
        data = self.model_dump_json(exclude_defaults=True).encode() + b"\n"
        return f"records/{self.id[:2]}/{self.id}-{_digest(data)}.json", data


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def id_in(path: str) -> str | None:
    match = _PATH.fullmatch(path)
    return match[1] if match else None


def read(clone: Clone, blobs: list[Blob], skipped: Counter[str]) -> Iterator[tuple[str, SyncRecord]]:
    """Each good record with its path. The others are counted, and left where they are."""
    plain = [blob for blob in blobs if blob.mode == "100644" and _PATH.fullmatch(blob.path)]
    skipped += Counter(odd_file=len(blobs) - len(plain))
    contents = clone.contents([blob.id for blob in plain], MAX_BYTES)
    for blob in plain:
        data = contents.get(blob.id)
        if data is None:
            skipped["oversized"] += 1
        elif not blob.path.endswith(f"-{_digest(data)}.json"):
            skipped["wrong_hash"] += 1
        elif isinstance(record := _parse(data), str):
            skipped[record] += 1
        elif record.id != id_in(blob.path):
            skipped["wrong_hash"] += 1
        else:
            yield blob.path, record


def _parse(data: bytes) -> SyncRecord | str:
    try:
        content = json.loads(data)
        return "newer_version" if content["version"] > FORMAT else SyncRecord.model_validate(content)
    except (ValidationError, ValueError, RecursionError, LookupError, TypeError):
        return "malformed"
