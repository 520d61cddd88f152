"""Opening a transcript of any known format."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Protocol, runtime_checkable

from orchestrator.errors import JobError
from orchestrator.hosts import plain
from orchestrator.hosts.base import Format
from orchestrator.hosts.registry import HOSTS
from orchestrator.text.plain import clean, one_line
from orchestrator.transcripts.model import Header, Turn
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.transcript import Transcript

RECORDS_TO_SNIFF = 200
# A person reads an answer before the next prompt. A script sends it at once.
_READING_SECONDS = 10
_CONVERSATION_SECONDS = 60


@runtime_checkable
class Resumable(Protocol):
    """A format that offers restarts (`Source.offer_restart`), so that a live session is not read anew."""

    def stands_alone(self, source: Source, header: Header) -> bool:
        """Whether the records from `source.start` on take nothing back that came before them."""


def open_transcript(place: Path | Source, host: str | None = None) -> Transcript:
    """Find out what a session is from its first records. Without a `host`, its format names one."""
    source = place if isinstance(place, Source) else Source(place)
    try:
        format_, header = _read_header(replace(source))
    except OSError as error:
        raise JobError("unreadable", f"{source.path} cannot be read: {error.strerror}.") from None
    header.host = host or header.host
    header.thread_id = one_line(header.thread_id)[:200] or one_line(source.path.name.partition(".")[0])
    header.lineage = one_line(header.lineage) or header.thread_id
    header.cwd = header.cwd and clean(header.cwd)
    header.cwd_hash = header.cwd_hash and clean(header.cwd_hash)
    transcript = Transcript(
        source,
        header,
        format_.turns if format_ else lambda *_: iter(()),
        format_.stands_alone if isinstance(format_, Resumable) else lambda *_: False,
    )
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


def _read_header(source: Source) -> tuple[Format | None, Header]:
    """An empty session has no format."""
    path, records, damage = source.path, source.records(), source.damage
    formats: list[Format] = [plain, *(host.format for host in HOSTS.values() if host.format)]
    is_empty = True
    for record in islice(records, RECORDS_TO_SNIFF):
        is_empty = False
        if found := next((format_ for format_ in formats if format_.recognises(record)), None):
            header = Header(found.HOST, path=path)
            any(found.describe(each, header) for each in chain([record], islice(records, RECORDS_TO_SNIFF)))
            directories = map(found.directory_of, source.last_records(lambda line: b'"cwd"' in line))
            header.last_cwd = next(filter(None, directories), None)
            return found, header
    if is_empty and not damage.counts:
        return None, Header("", kind="empty")
    if damage.counts.keys() & {"oversized", "oversized_document"}:
        raise JobError("unknown_format", f"{path} is too large to be read as a transcript: {damage}.")
    *others, last = (host.title for host in HOSTS.values() if host.format and host.title)
    hosts = f"{', '.join(others)} or {last}"
    raise JobError("unknown_format", f"{path} is not a transcript of {hosts}, nor one in the plain format.")
