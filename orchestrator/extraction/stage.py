"""Stage 1 for one session: read what is new, chunk by chunk, and store the facts that pass the check."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from orchestrator.agents.launcher import Call
from orchestrator.agents.runtime import Runtime
from orchestrator.errors import Cancelled, JobError
from orchestrator.extraction import agent_notes, evidence, levels, mentions, prompt, rewinds
from orchestrator.extraction.builtin import agent as builtin
from orchestrator.extraction.recheck import allowed_agents
from orchestrator.extraction.reply import SCHEMA, Extraction, parse_reply, stored_summary
from orchestrator.extraction.selected import Selected, reader_of
from orchestrator.extraction.unread import Unread
from orchestrator.hook.repository import working_tree
from orchestrator.jobs.lease import Lease
from orchestrator.jobs.outcome import Outcome
from orchestrator.memory import objections, rollouts
from orchestrator.memory.paths import with_paths
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import BUILTIN
from orchestrator.store import cancellations, claims, events, habits, jobs, sessions, transcripts
from orchestrator.store.database import Database
from orchestrator.store.facts import Claim
from orchestrator.text.plain import count, estimate_tokens, shorten, slug
from orchestrator.text.redaction import redact
from orchestrator.transcripts.chunks import Chunk
from orchestrator.transcripts.model import Header

_SMALL_TALK = re.compile(r"(?:hi|hello|hey|thanks|thank you|thx|bye|exit|quit|/[\w:-]+)[\s.!]*", re.I)


def extract(runtime: Runtime, db: Database, selected: Selected, *, redo: bool = False) -> Outcome:
    """Run a session's job, until nothing of it is unread."""

    def work(lease: Lease) -> bool:
        nonlocal redo
        again, redo = redo, False
        return runtime.first_that_works(
            allowed_agents(runtime, db, selected),
            lambda agent: _Reading(runtime, db, selected, agent, again).run(lease),
        )

    return runtime.run_job(db, selected.project, selected.job_key, work)


def estimate(runtime: Runtime, db: Database, selected: Selected, *, redo: bool) -> tuple[str, int, int]:
    """The agent that would read a session, in how many calls, and with about how many tokens of input."""
    agent = selected.route(runtime).first
    reading = _Reading(runtime, db, selected, agent, redo)
    unread = Unread(runtime, db, selected, reading.reader, runtime.check_cancelled, redo=redo)
    calls = tokens = 0
    for chunk in unread.chunks():
        if not _is_trivial(chunk):
            calls += 1
            tokens += 0 if agent == BUILTIN else estimate_tokens(reading.prompt_for(chunk))
    return agent, calls, tokens


def _is_trivial(chunk: Chunk) -> bool:
    """Nothing was asked and nothing was done, so there is nothing to pay for."""
    return chunk.turns[0].role == "user" and not any(
        turn.role == "command" or (turn.role == "user" and not _SMALL_TALK.fullmatch(turn.text))
        for turn in chunk.turns
    )


@dataclass
class _Reading:
    runtime: Runtime
    db: Database
    selected: Selected
    agent: str
    redo: bool
    session: Header | None = None

    def __post_init__(self) -> None:
        self.project_id = self.selected.project.id
        self.thread_id = self.selected.file.thread_id
        self.reader = reader_of(self.agent)
        self.memory = ProjectMemory(self.db, self.runtime.data_dir, self.selected.project)
        self.settings = self.runtime.config.for_project(self.selected.project)
        self.budget = prompt.PromptBudget(self.settings.extract.chunk_tokens)
        self.about = {"stage": "extract", "thread_id": self.thread_id, "agent": self.agent}

    def prompt_for(self, chunk: Chunk) -> str:
        return prompt.build(self.memory, self.thread_id, chunk, self.budget)

    def run(self, lease: Lease) -> bool:
        unread = Unread(self.runtime, self.db, self.selected, self.reader, lease.beat, redo=self.redo)
        if self.agent == self.selected.file.host:
            self.session = unread.transcript.header
        merged = self._merge(lease)
        parts = 0
        for chunk in unread.chunks():
            if self.agent not in allowed_agents(self.runtime, self.db, self.selected, chunk.turns):
                raise Cancelled
            if _is_trivial(chunk):
                transcripts.mark_read(self.db, self.project_id, (turn.key for turn in chunk.turns), "model")
                events.add(self.db, self.project_id, "skipped", self.about | {"reason": "trivial"})
            elif self._read(unread, chunk, parts + 1, lease):
                parts += 1
                self._merge(lease)
        took_back = rewinds.take_back(self.memory, unread.rewound_keys, self.settings.extract.habit_sessions)
        unread.finish()
        return bool(parts or merged or took_back)

    def _read(self, unread: Unread, chunk: Chunk, part: int, lease: Lease) -> bool:
        """Read one chunk. False if it was too large for the model and has been made smaller."""
        name = f"{self.selected.file.host} session {shorten(self.thread_id, 14)}"
        self.runtime.progress(f"Reading {name} with {self.agent}" + (f", part {part}" if part > 1 else ""))
        events.add(self.db, self.project_id, "started", self.about | {"turns": len(chunk.turns)})
        try:
            reply = self._ask(chunk, lease)
        except JobError as error:
            if error.reason == "context_overflow" and unread.shrink(chunk):
                return False
            raise
        shown = [chunk.lead, *chunk.turns] if chunk.lead else chunk.turns
        checked = evidence.check(reply.facts, shown, self.thread_id, unread.find_origins)
        checked.claims += agent_notes.claims_of_host_notes(
            chunk.turns, checked.claims, self.selected.file.host, self.thread_id, unread.find_origins
        )
        said = mentions.check(self.memory, reply, shown, self.thread_id, unread.find_origins)
        checked.rejected += said.rejected
        self._store(chunk, reply, checked, said, lease)
        rollouts.write(self.memory, self.thread_id)
        again = f", {len(said.again)} heard again" if said.again else ""
        rejected = f", {checked.rejected.total()} rejected" if checked.rejected else ""
        self.runtime.progress(f"  {name}: {count(len(checked.claims), 'fact')}{again}{rejected}")
        return True

    def _call(self, prompt_: str, schema: dict[str, Any], lease: Lease) -> str:
        call = Call(prompt_, self.settings.extract.timeout_seconds, schema, session=self.session)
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
        if cancellations.has_forgotten(self.db, self.runtime.began, self.project_id):
            raise Cancelled

    def _ask(self, chunk: Chunk, lease: Lease) -> Extraction:
        if self.agent == BUILTIN:
            return Extraction.model_validate(builtin.extract(chunk.turns))
        text = self._call(self.prompt_for(chunk), SCHEMA, lease)
        return parse_reply(self.agent, self.settings.agents[self.agent], text)

    def _store(
        self,
        chunk: Chunk,
        reply: Extraction,
        checked: evidence.Checked,
        said: mentions.Mentions,
        lease: Lease,
    ) -> None:
        """One transaction, so the cursor moves if and only if the facts are stored."""
        text = stored_summary(reply.rollout_summary)
        summary = sessions.Summary(self.reader, text, chunk.turns[0].at, chunk.turns[-1].at)
        root = self.selected.project.root
        trees = [working_tree(chunk.turns[0].cwd or self.selected.file.cwd or root), root]
        stated = [replace(claim, fact=with_paths(claim.fact, trees)) for claim in checked.claims]
        title = slug(redact(reply.rollout_slug or ""))
        may_change_files = said.wrong or any(turn.note for turn in chunk.turns)
        with changing(self.memory) if may_change_files else self.db.transaction():
            self._confirm(lease)
            sessions.add_summary(
                self.db, self.project_id, self.thread_id, self.selected.file.host, title, summary
            )
            stated = habits.joined_to_known(self.db, self.project_id, stated)
            new = self._record(stated, said)
            agent_notes.join_remembered_notes(self.memory, chunk.turns, stated)
            transcripts.mark_read(self.db, self.project_id, (turn.key for turn in chunk.turns), self.reader)
            if new:
                jobs.mark_dirty(self.db, jobs.JobKey(self.project_id, "consolidate"))
            untrusted = sum(not claim.fact.trusted for claim in checked.claims)
            counts = {
                "facts": len(checked.claims),
                "new": new,
                "again": len(said.again),
                "wrong": len(said.wrong),
                "untrusted": untrusted,
                "rejected": dict(checked.rejected),
            }
            events.add(self.db, self.project_id, "completed", self.about | counts)

    def _record(self, stated: list[Claim], said: mentions.Mentions) -> int:
        """Store the sayings. Returns how many facts that gave consolidation to file."""
        db, project_id = self.db, self.project_id
        new = sum(claims.record(db, project_id, claim) for claim in stated)
        for mention in said.again:
            claims.record_again(db, project_id, mention)
        objections.take_in(self.memory, said.wrong, stated, self.agent)
        heard = [claim.fact.id for claim in stated] + [mention.fact_id for mention in said.again]
        return new + habits.promote(db, project_id, heard, self.settings.extract.habit_sessions)
