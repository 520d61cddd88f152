"""Stage 1 for one session: read what is new, chunk by chunk, and store the facts that pass the check."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from orchestrator.agents import builtin
from orchestrator.agents.launcher import Call
from orchestrator.agents.lease import Lease
from orchestrator.config import BUILTIN
from orchestrator.errors import Cancelled, JobError
from orchestrator.extraction import evidence, levels, own_saves, prompt
from orchestrator.extraction.catalog import stamp_of
from orchestrator.extraction.reply import SCHEMA, Extraction, parse_reply, stored_summary
from orchestrator.extraction.selection import Selected, reader_of
from orchestrator.memory import rollouts
from orchestrator.memory.paths import with_paths
from orchestrator.memory.root import Memory
from orchestrator.outcome import Outcome
from orchestrator.redact import redact
from orchestrator.repository import working_tree
from orchestrator.runtime import Runtime
from orchestrator.store import capture, events, interruptions, jobs, sayings, sessions, transcripts
from orchestrator.store.database import Database
from orchestrator.text import BYTES_PER_TOKEN, count, estimate_tokens, shorten, slug
from orchestrator.transcripts import saved, submitted
from orchestrator.transcripts.chunks import Chunk, Chunker
from orchestrator.transcripts.condense import condense
from orchestrator.transcripts.model import Turn
from orchestrator.transcripts.reader import Transcript, open_transcript

_SMALL_TALK = re.compile(r"(?:hi|hello|hey|thanks|thank you|thx|bye|exit|quit|/[\w:-]+)[\s.!]*", re.I)


def extract(runtime: Runtime, db: Database, selected: Selected, *, redo: bool = False) -> Outcome:
    key = jobs.JobKey(selected.project.id, "extract", selected.file.thread_id)

    def work(lease: Lease) -> bool:
        nonlocal redo
        again, redo = redo, False
        return runtime.first_that_works(
            runtime.agents(selected.project, "extract", selected.file.tool),
            lambda agent: _Reading(runtime, db, selected, agent, again).run(lease),
        )

    return runtime.run_job(db, selected.project, key, work)


def estimate(runtime: Runtime, db: Database, selected: Selected, *, redo: bool) -> tuple[str, int, int]:
    """The agent that would read a session, in how many calls, and with about how many tokens of input."""
    agent = runtime.agents(selected.project, "extract", selected.file.tool)[0]
    reading = _Reading(runtime, db, selected, agent, redo)
    chunker = reading.chunker(open_transcript(Path(selected.file.path)), runtime.check_cancelled)
    calls = tokens = 0
    while chunk := chunker.peek():
        if not _is_trivial(chunk):
            calls += 1
            tokens += 0 if agent == BUILTIN else estimate_tokens(reading.prompt_for(chunk))
        chunker.advance(chunk)
    return agent, calls, tokens


def has_unread(runtime: Runtime, db: Database, selected: Selected) -> bool:
    """Tools go on writing bookkeeping to a file after its session has ended."""
    reading = _Reading(
        runtime, db, selected, runtime.agents(selected.project, "extract", selected.file.tool)[0], False
    )
    try:
        if (
            reading.chunker(open_transcript(Path(selected.file.path)), runtime.check_cancelled).peek()
            or reading.saved
        ):
            return True
    except (JobError, OSError):
        return True  # The job will report it.
    _mark_file_read(
        db, replace(selected.file, read_by=reading.reader, read_for=selected.project.id, offered=True)
    )
    return False


def _mark_file_read(db: Database, file: transcripts.TranscriptFile) -> None:
    transcripts.save(db, file)
    path = Path(file.path)
    is_our_copy = file.tool == submitted.TOOL and path.parent == db.path.with_name("submitted")
    if (
        is_our_copy
        and stamp_of(path.stat()) == file.stamp
        and path.read_bytes().endswith(submitted.END.encode())
    ):
        path.unlink()


def _is_trivial(chunk: Chunk) -> bool:
    """Nothing was asked and nothing was done, so there is nothing to pay for."""
    return chunk.turns[0].role == "user" and not any(
        turn.role == "command" or (turn.role == "user" and not _SMALL_TALK.fullmatch(turn.text))
        for turn in chunk.turns
    )


def _beating(turns: Iterator[Turn], beat: Callable[[], None]) -> Iterator[Turn]:
    for turn in turns:
        beat()
        yield turn


def _without_forgotten(turns: Iterator[Turn], forgotten: set[int]) -> Iterator[Turn]:
    """The answers to a forgotten turn go too: they tend to repeat it."""
    is_answering = False
    for turn in turns:
        is_answering = turn.key in forgotten or (is_answering and turn.role != "user")
        if turn.key not in forgotten and not (is_answering and turn.role == "assistant"):
            yield turn


@dataclass
class _Reading:
    runtime: Runtime
    db: Database
    selected: Selected
    agent: str
    redo: bool

    def __post_init__(self) -> None:
        self.project_id = self.selected.project.id
        self.thread_id = self.selected.file.thread_id
        self.reader = reader_of(self.agent)
        self.memory = Memory(self.db, self.runtime.home, self.selected.project)
        self.settings = self.runtime.config.for_project(self.selected.project)
        self.budget = prompt.PromptBudget(self.settings.extract.chunk_tokens)
        self.saved: list[list[Turn]] = []
        self.about = {"stage": "extract", "thread_id": self.thread_id, "agent": self.agent}

    def chunker(self, transcript: Transcript, beat: Callable[[], None]) -> Chunker:
        read_until = transcripts.read_before_recovery(self.db, self.project_id, self.thread_id)

        def is_unread(turn: Turn) -> bool:
            if self.redo:
                return True
            return turn.at >= read_until and not transcripts.was_read(
                self.db, self.project_id, turn.key, self.reader
            )

        pauses = [] if self.selected.is_named else capture.pauses(self.db, self.project_id)
        turns = (
            turn
            for turn in _without_forgotten(
                _beating(transcript.turns(), beat), transcripts.forgotten_turns(self.db, self.project_id)
            )
            if not any(since <= turn.at < until for since, until in pauses)
        )

        def keep(exchange: list[Turn]) -> None:
            if any(turn.saves is not None and is_unread(turn) for turn in exchange):
                self.saved.append(exchange)

        boundary = self.settings.extract.boundary_tokens * BYTES_PER_TOKEN if self.selected.is_live else 0
        return Chunker(condense(saved.set_aside(turns, keep)), is_unread, self.budget.turns, boundary)

    def prompt_for(self, chunk: Chunk) -> str:
        return prompt.build(self.memory, self.thread_id, chunk, self.budget)

    def run(self, lease: Lease) -> bool:
        file = replace(self.selected.file, stamp=stamp_of(Path(self.selected.file.path).stat()))
        transcript = open_transcript(Path(file.path))
        chunker = self.chunker(transcript, lease.beat)
        merged = self._merge(lease)
        parts = 0
        while chunk := chunker.peek():
            if _is_trivial(chunk):
                transcripts.mark_read(self.db, self.project_id, (turn.key for turn in chunk.turns), "model")
                events.add(self.db, self.project_id, "skipped", self.about | {"reason": "trivial"})
            elif self._read(transcript, chunk, parts + 1, chunker, lease):
                parts += 1
                self._merge(lease)
            else:
                continue
            chunker.advance(chunk)
        for exchange in self.saved:
            self._take_in(exchange, transcript, lease)
        if not self.selected.is_live:
            _mark_file_read(self.db, replace(file, read_by=self.reader, read_for=self.project_id))
        if damage := transcript.damage.counts:
            self.runtime.note(f"{file.path}: {transcript.damage}.")
            events.add(self.db, self.project_id, "damaged", self.about | {"records": dict(damage)})
        return bool(parts or merged or self.saved)

    def _read(self, transcript: Transcript, chunk: Chunk, part: int, chunker: Chunker, lease: Lease) -> bool:
        """False if the chunk was too large for the model and has been made smaller."""
        name = f"{self.selected.file.tool} session {shorten(self.thread_id, 14)}"
        self.runtime.progress(f"Reading {name} with {self.agent}" + (f", part {part}" if part > 1 else ""))
        events.add(self.db, self.project_id, "started", self.about | {"turns": len(chunk.turns)})
        try:
            reply = self._ask(chunk, lease)
        except JobError as error:
            if error.reason == "context_overflow" and chunker.shrink(chunk):
                return False
            raise
        shown = [chunk.lead, *chunk.turns] if chunk.lead else chunk.turns
        checked = evidence.check(
            reply.facts, shown, self.thread_id, lambda: _beating(transcript.raw_turns(), lease.beat)
        )
        self._store(chunk, reply, checked, lease)
        rollouts.write(self.memory, self.thread_id)
        rejected = f", {checked.rejected.total()} rejected" if checked.rejected else ""
        self.runtime.progress(f"  {name}: {count(len(checked.claims), 'fact')}{rejected}")
        return True

    def _call(self, prompt_: str, schema: dict[str, Any], lease: Lease) -> str:
        call = Call(prompt_, self.settings.extract.timeout_seconds, schema)
        return self.runtime.launcher.call(self.agent, self.settings, call, lease)

    def _merge(self, lease: Lease) -> bool:
        ask = None if self.agent == BUILTIN else partial(self._call, schema=levels.SCHEMA, lease=lease)
        return levels.merge_what_is_due(
            self.memory,
            self.thread_id,
            self.settings.extract.merge_threshold,
            ask,
            partial(self._confirm, lease),
        )

    def _confirm(self, lease: Lease) -> None:
        lease.confirm()
        if interruptions.has_forgotten(self.db, self.runtime.began, self.project_id):
            raise Cancelled

    def _take_in(self, exchange: list[Turn], transcript: Transcript, lease: Lease) -> None:
        claims = own_saves.claims(exchange, self.selected.file.tool, self.thread_id, transcript.raw_turns)
        note = Extraction(rollout_summary="The agent saved a memory.", facts=[])
        self._store(Chunk(exchange, None, 0), note, evidence.Checked(claims), lease)

    def _ask(self, chunk: Chunk, lease: Lease) -> Extraction:
        if self.agent == BUILTIN:
            return Extraction.model_validate(builtin.extract(chunk.turns))
        text = self._call(self.prompt_for(chunk), SCHEMA, lease)
        return parse_reply(self.agent, self.settings.agents[self.agent], text)

    def _store(self, chunk: Chunk, reply: Extraction, checked: evidence.Checked, lease: Lease) -> None:
        """One transaction, so the cursor moves if and only if the facts are stored."""
        text = stored_summary(reply.rollout_summary)
        summary = sessions.Summary(self.reader, text, chunk.turns[0].at, chunk.turns[-1].at)
        trees = [
            working_tree(self.selected.file.cwd or self.selected.project.root),
            self.selected.project.root,
        ]
        claims = [replace(claim, fact=with_paths(claim.fact, trees)) for claim in checked.claims]
        title = slug(redact(reply.rollout_slug or ""))
        with self.db.transaction():
            self._confirm(lease)
            sessions.add_summary(
                self.db, self.project_id, self.thread_id, self.selected.file.tool, title, summary
            )
            new = sum(sayings.record(self.db, self.project_id, claim) for claim in claims)
            transcripts.mark_read(self.db, self.project_id, (turn.key for turn in chunk.turns), self.reader)
            if new:
                jobs.mark_dirty(self.db, jobs.JobKey(self.project_id, "consolidate"))
            untrusted = sum(not claim.fact.trusted for claim in checked.claims)
            counts = {
                "facts": len(checked.claims),
                "new": new,
                "untrusted": untrusted,
                "rejected": dict(checked.rejected),
            }
            events.add(self.db, self.project_id, "completed", self.about | counts)
