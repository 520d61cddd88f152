"""What is left to read of one session, for one project."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.extraction import origins, prompt, rewinds
from orchestrator.extraction.attribution import Attribution
from orchestrator.extraction.catalog import locator
from orchestrator.extraction.cursor import Cursor
from orchestrator.extraction.eligibility import is_private
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.spans import Span
from orchestrator.hosts import registry
from orchestrator.identity import removals
from orchestrator.identity.resolver import Resolver
from orchestrator.store import capture, events, jobs, projects, tallies, transcripts, visits
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Reader
from orchestrator.text.plain import BYTES_PER_TOKEN
from orchestrator.transcripts.chunks import Chunk, Chunker
from orchestrator.transcripts.condense import condense
from orchestrator.transcripts.model import Role, Turn


class Unread:
    """One pass over a session. It gives the unread turns chunk by chunk, and `finish` records it."""

    def __init__(
        self,
        runtime: Runtime,
        db: Database,
        selected: Selected,
        reader: Reader,
        heartbeat: Callable[[], None],
        *,
        redo: bool = False,
    ) -> None:
        self._runtime, self._db, self._selected, self._reader = runtime, db, selected, reader
        self._heartbeat, self._redo = heartbeat, redo
        self._project_id = selected.project.id
        self._file = selected.file._replace(stamp=selected.stamp())
        self._host = registry.host(self._file.host)
        self.transcript = selected.open()
        self._cursor = Cursor(db, self.transcript, self._file.path, self._project_id, reader)
        locate = locator(Resolver(db, runtime.data_dir), selected.keepers, self._file)
        first = locate(self._file.project_root) if self._file.project_root else selected.project
        # Version 0.1 read, and forgot, all of a moved session for its first project.
        self._readers_before = (
            {self._project_id, first.id} if selected.share == "later" else {self._project_id}
        )
        self._attribution = Attribution(self._file, first, locate, runtime.config.captures)
        self._read_until = transcripts.read_before_recovery(db, self._project_id, self._file.thread_id)
        settings = runtime.config.for_project(selected.project).extract
        boundary = settings.boundary_tokens * BYTES_PER_TOKEN if selected.is_live else 0
        limit = prompt.PromptBudget(settings.chunk_tokens).turns
        self._chunker = Chunker(condense(self._readable_turns()), self._is_unread, limit, boundary)
        self._shrunk: Chunk | None = None

    def chunks(self) -> Iterator[Chunk]:
        """The unread turns. Asking for the next chunk passes the last one, unless that was shrunk."""
        while chunk := self._chunker.peek():
            yield chunk
            if chunk is not self._shrunk:
                self._chunker.advance(chunk)
                self._cursor.release(chunk.turns)

    def shrink(self, chunk: Chunk) -> bool:
        """Have this chunk's turns given again in smaller ones. Returns whether it can be split."""
        self._shrunk = chunk
        return self._chunker.shrink(chunk)

    def has_news(self) -> bool:
        """Whether there is a chunk to read, or a rewound turn to take back. It writes nothing."""
        return any(self.chunks()) or bool(
            rewinds.keys_to_take_back(self._db, self._project_id, self.rewound_keys)
        )

    @property
    def rewound_keys(self) -> list[int]:
        return self.transcript.rewound_keys

    def find_origins(self, spans: set[Span]) -> dict[Span, Role]:
        return origins.find_origins(self.transcript, self._heartbeat, spans)

    def _pauses(self) -> list[tuple[float, float]]:
        """The spans of time whose turns are left out, for a pause or for the removal of a project."""
        project = self._selected.project
        root = self._file.project_root if self._selected.share == "first" else None
        roots = [root] if root else filter(None, project.folders)
        removed = [(0, removals.left_out_until(self._db, project, each)) for each in roots]
        return [*capture.pauses(self._db, project.id), *removed]

    def _readable_turns(self) -> Iterator[Turn]:
        """The turns that a model may see. One that is kept out for now holds the cursor back."""
        selected = self._selected
        forgotten = set().union(*(transcripts.forgotten_turns(self._db, id_) for id_ in self._readers_before))
        pauses = [] if selected.is_named else self._pauses()
        hidden = forgotten | self._keys_of_private_forks()
        turns = _without_hidden(self._cursor.turns(from_start=self._redo), hidden)
        wanted = None if selected.share == "whole" else selected.project
        for turn in turns:
            self._heartbeat()
            is_paused = any(since <= turn.at < until for since, until in pauses)
            if self._attribution.belongs_to(wanted, turn) and not is_paused:
                yield turn
            else:
                self._cursor.hold(turn)

    def _keys_of_private_forks(self) -> set[int]:
        """A fork copies the turns of a private session under an id that has no marker."""
        keys: set[int] = set()
        for file in transcripts.of_lineage(self._db, self._file.lineage):
            with suppress(JobError, OSError):
                if is_private(self._runtime.data_dir, file):
                    keys.update(
                        turn.key for turn in self._selected.keepers.open(file.path, file.origin).turns()
                    )
        return keys

    def _is_unread(self, turn: Turn) -> bool:
        was_read = turn.at < self._read_until or any(
            transcripts.was_read(self._db, id_, turn.key, self._reader) for id_ in self._readers_before
        )
        if is_unread := self._redo or not was_read:
            self._cursor.hold(turn)
        return is_unread

    def finish(self) -> None:
        """Record what the pass found out about the file. Call it when no chunk is left."""
        file, transcript = self._file, self.transcript
        self._cursor.save()
        if self._selected.share == "first":
            self._queue_later_projects()
        if transcript.roles["assistant"] and self._host.format_may_change:
            has_typed_turns = transcript.roles["user"] > 0
            active_at = self._selected.modified_at
            tallies.save(self._db, file.host, file.thread_id, active_at, has_typed_turns=has_typed_turns)
        if damage := transcript.damage.counts:
            self._runtime.note(f"{file.path}: {transcript.damage}.")
            about = {"stage": "extract", "thread_id": file.thread_id, "records": dict(damage)}
            events.add(self._db, self._project_id, "damaged", about)
        if not self._selected.is_live:
            self._mark_file_read()

    def _queue_later_projects(self) -> None:
        for project in self._attribution.projects - {self._selected.project}:
            with self._db.transaction():
                if visits.add(self._db, self._file.path, project.root) and self._runtime.config.captures(
                    project
                ):
                    projects.register(self._db, project)
                    key = jobs.JobKey(project.id, "extract", self._file.thread_id)
                    jobs.mark_dirty(self._db, key, self._file.path)

    def _mark_file_read(self) -> None:
        file = self._file
        if self._selected.share == "later":
            visits.mark_read(self._db, file.path, self._selected.project.root, file.stamp, self._reader)
            return
        transcripts.save(self._db, file._replace(read_by=self._reader, read_for=self._project_id))
        self._selected.keepers.release(file.path, file.origin, file.stamp)


def _without_hidden(turns: Iterator[Turn], hidden: set[int]) -> Iterator[Turn]:
    """The answers to a hidden turn go too: they tend to repeat it."""
    is_answering = False
    for turn in turns:
        is_answering = turn.key in hidden or (is_answering and turn.role != "user")
        if turn.key not in hidden and not (is_answering and turn.role == "assistant"):
            yield turn
