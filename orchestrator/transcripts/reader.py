"""Opening a transcript of any known format."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from orchestrator.errors import JobError
from orchestrator.text import CITATION, clean, digest, one_line
from orchestrator.transcripts import claude, codex, gemini, pi, submitted
from orchestrator.transcripts.model import HIDDEN_ROLES, Damage, Header, Record, Turn
from orchestrator.transcripts.records import read_records

RECORDS_TO_SNIFF = 200
MEMORY_TAG = "<afterword-memory>"


class Format(Protocol):
    TOOL: str

    def recognises(self, record: Record) -> bool:
        """Whether only this format has such a record."""

    def describe(self, record: Record, header: Header) -> bool:
        """Fill in the header from a record. Returns whether it is complete."""

    def turns(
        self, records: Callable[[], Iterator[Record]], header: Header, damage: Damage
    ) -> Iterator[Turn]: ...


FORMATS: dict[str, Format] = {"claude": claude, "codex": codex, "gemini": gemini, "pi": pi, "api": submitted}


@dataclass
class Transcript:
    path: Path
    header: Header
    damage: Damage = field(default_factory=Damage)

    def raw_turns(self, damage: Damage | None = None) -> Iterator[Turn]:
        """Every turn, whole and unredacted, the hidden ones too."""
        if self.header.kind == "empty":
            return
        found = damage or Damage()
        for turn in FORMATS[self.header.tool].turns(
            lambda: read_records(self.path, found), self.header, found
        ):
            # A session that looks into its memory must not learn it a second time.
            if turn.role == "output" and (MEMORY_TAG in turn.text or CITATION.search(turn.text)):
                yield replace(turn, role="attached")
                turn.text = ""
            if turn.role == "output" or (turn.text and not turn.text.isspace()):
                yield turn

    def turns(self) -> Iterator[Turn]:
        """The conversation, each turn with its key and a time later than the one before."""
        self.damage = Damage()
        repeats: Counter[int] = Counter()
        previous: float = 0
        for turn in self.raw_turns(self.damage):
            if turn.role in HIDDEN_ROLES:
                continue
            identity = digest(f"{turn.anchor}\0{turn.role}\0{len(turn.text)}\0{turn.text[:2000]}")
            repeats[identity] += 1
            turn.key = identity if repeats[identity] == 1 else digest(f"{identity} {repeats[identity]}")
            previous = turn.at = max(turn.at or previous or self.path.stat().st_mtime, previous + 0.001)
            yield turn


def open_transcript(path: Path) -> Transcript:
    """Find out what a file is from its first records."""
    try:
        header = _read_header(path)
    except OSError as error:
        raise JobError("unreadable", f"{path} cannot be read: {error.strerror}.") from None
    if header.tool == gemini.TOOL:
        header.cwd = gemini.working_directory(path)
    header.thread_id = one_line(header.thread_id)[:200] or one_line(path.name.partition(".")[0])
    header.lineage = one_line(header.lineage) or header.thread_id
    header.cwd = header.cwd and clean(header.cwd)
    header.cwd_hash = header.cwd_hash and clean(header.cwd_hash)
    return Transcript(path, header)


def _read_header(path: Path) -> Header:
    damage = Damage()
    records = read_records(path, damage)
    is_empty = True
    for record in islice(records, RECORDS_TO_SNIFF):
        is_empty = False
        if found := next((format_ for format_ in FORMATS.values() if format_.recognises(record)), None):
            header = Header(found.TOOL)
            any(found.describe(each, header) for each in chain([record], islice(records, RECORDS_TO_SNIFF)))
            return header
    if is_empty and not damage.counts:
        return Header("", kind="empty")
    if damage.counts.keys() & {"oversized", "oversized_document"}:
        raise JobError("unknown_format", f"{path} is too large to be read as a transcript: {damage}.")
    raise JobError("unknown_format", f"{path} is not a transcript of Claude Code, Codex, Gemini CLI or pi.")
