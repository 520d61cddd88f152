"""Opening a transcript of any known format."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Protocol

from orchestrator.errors import JobError
from orchestrator.hosts.api import transcript as submitted
from orchestrator.hosts.claude import transcript as claude
from orchestrator.hosts.codex import transcript as codex
from orchestrator.hosts.gemini import transcript as gemini
from orchestrator.hosts.pi import transcript as pi
from orchestrator.text.plain import CITATION, clean, digest, one_line
from orchestrator.text.private import PrivateSpans
from orchestrator.transcripts.failures import hides_a_failure
from orchestrator.transcripts.model import HIDDEN_ROLES, Damage, Header, Record, Turn
from orchestrator.transcripts.records import Source

RECORDS_TO_SNIFF = 200
MEMORY_TAG = "<afterword-memory>"
# A person reads an answer before the next prompt. A script sends it at once.
_READING_SECONDS = 10
_CONVERSATION_SECONDS = 60


class Format(Protocol):
    HOST: str

    def recognises(self, record: Record) -> bool:
        """Whether only this format has such a record."""

    def describe(self, record: Record, header: Header) -> bool:
        """Fill in the header from a record. Returns whether it is complete."""

    def directory_of(self, record: Record) -> str | None:
        """Where the session stood at a record, if that says so."""

    def turns(self, source: Source, header: Header) -> Iterator[Turn]: ...


FORMATS: dict[str, Format] = {"claude": claude, "codex": codex, "gemini": gemini, "pi": pi, "api": submitted}


@dataclass
class Transcript:
    path: Path
    header: Header
    # These three describe the last pass of `turns`, as far as it has come.
    damage: Damage = field(default_factory=Damage)
    roles: Counter[str] = field(default_factory=Counter)
    rewound_keys: list[int] = field(default_factory=list)

    def raw_turns(self) -> Iterator[Turn]:
        """Every turn, whole and unredacted, the hidden ones too. What was rewound counts as attached."""
        for turn in self._all_turns(Source(self.path)):
            yield replace(turn, role="attached") if turn.is_rewound and turn.role == "user" else turn

    def turns(self) -> Iterator[Turn]:
        """The conversation without private spans, each turn with its key and a time later than the last."""
        source = Source(self.path)
        self.damage, self.roles, self.rewound_keys = source.damage, Counter(), []
        repeats: Counter[int] = Counter()
        private = PrivateSpans()
        previous = Turn("attached", "")
        for turn in self._all_turns(source):
            if turn.role in HIDDEN_ROLES:
                continue
            identity = digest(f"{turn.anchor}\0{turn.role}\0{len(turn.text)}\0{turn.text[:2000]}")
            repeats[identity] += 1
            turn.key = identity if repeats[identity] == 1 else digest(f"{identity} {repeats[identity]}")
            _remove_private_spans(turn, previous, private)
            turn.at = max(turn.at or previous.at or self.path.stat().st_mtime, previous.at + 0.001)
            self.roles[turn.role] += 1
            previous = turn
            if turn.is_rewound:
                self.rewound_keys.append(turn.key)
            elif turn.text or turn.role == "output":
                yield turn

    def _all_turns(self, source: Source) -> Iterator[Turn]:
        if self.header.kind == "empty":
            return
        command = ""
        for turn in FORMATS[self.header.host].turns(source, self.header):
            if turn.role == "output":
                turn.failed = turn.failed or hides_a_failure(command, turn.text)
                # A session that looks into its memory must not learn it a second time.
                if MEMORY_TAG in turn.text or CITATION.search(turn.text):
                    yield replace(turn, role="attached")
                    turn.text = ""
            elif not turn.text or turn.text.isspace():
                continue
            command = turn.text if turn.role == "command" and turn.action == "shell" else ""
            yield turn


def _remove_private_spans(turn: Turn, previous: Turn, private: PrivateSpans) -> None:
    is_typed = turn.role == "user"
    is_same_message = (
        is_typed and (previous.role, previous.anchor) == ("user", turn.anchor) and turn.at <= previous.at
    )
    turn.text = private.remove(turn.text, continues=is_same_message, is_typed=is_typed)
    if turn.note:
        turn.note = replace(turn.note, text=private.remove(turn.note.text, is_typed=False))


def open_transcript(path: Path) -> Transcript:
    """Find out what a file is from its first records."""
    try:
        header = _read_header(path)
    except OSError as error:
        raise JobError("unreadable", f"{path} cannot be read: {error.strerror}.") from None
    if header.host == gemini.HOST:
        header.cwd = gemini.working_directory(path)
    header.thread_id = one_line(header.thread_id)[:200] or one_line(path.name.partition(".")[0])
    header.lineage = one_line(header.lineage) or header.thread_id
    header.cwd = header.cwd and clean(header.cwd)
    header.cwd_hash = header.cwd_hash and clean(header.cwd_hash)
    transcript = Transcript(path, header)
    if header.kind == "headless" and header.may_have_a_person and _is_a_conversation(transcript.turns()):
        header.kind = "main"
    return transcript


def _is_a_conversation(turns: Iterator[Turn]) -> bool:
    """Whether prompts came at the pace of a person."""
    first = previous = None
    for turn in turns:
        if turn.role == "user" and first and previous:
            if turn.at - first.at >= _CONVERSATION_SECONDS and turn.at - previous.at >= _READING_SECONDS:
                return True
        elif turn.role == "user":
            first = turn
        previous = turn
    return False


def _read_header(path: Path) -> Header:
    source = Source(path)
    records, damage = source.records(), source.damage
    is_empty = True
    for record in islice(records, RECORDS_TO_SNIFF):
        is_empty = False
        if found := next((format_ for format_ in FORMATS.values() if format_.recognises(record)), None):
            header = Header(found.HOST)
            any(found.describe(each, header) for each in chain([record], islice(records, RECORDS_TO_SNIFF)))
            directories = map(found.directory_of, source.last_records(lambda line: b'"cwd"' in line))
            header.last_cwd = next(filter(None, directories), None)
            return header
    if is_empty and not damage.counts:
        return Header("", kind="empty")
    if damage.counts.keys() & {"oversized", "oversized_document"}:
        raise JobError("unknown_format", f"{path} is too large to be read as a transcript: {damage}.")
    raise JobError("unknown_format", f"{path} is not a transcript of Claude Code, Codex, Gemini CLI or pi.")
