"""What is left to read of one session, for one project."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.extraction import prompt
from orchestrator.extraction.attribution import Attribution
from orchestrator.extraction.catalog import stamp_of
from orchestrator.extraction.selection import Selected, is_private
from orchestrator.hosts.api import transcript as submitted
from orchestrator.hosts.reader import open_transcript
from orchestrator.project import Project
from orchestrator.store import capture, events, jobs, projects, tallies, transcripts, visits
from orchestrator.store.database import Database
from orchestrator.store.transcripts import Reader
from orchestrator.text.plain import BYTES_PER_TOKEN
from orchestrator.transcripts.chunks import Chunker
from orchestrator.transcripts.condense import condense
from orchestrator.transcripts.model import Turn


class Unread:
    """One pass over a session. `chunks` gives its unread turns, and `finish` records the pass."""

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
        path = Path(selected.file.path)
        self._file = replace(selected.file, stamp=stamp_of(path.stat()))
        self.transcript = open_transcript(path)
        first = Project(self._file.project_root) if self._file.project_root else selected.project
        self._attribution = Attribution(self._file, first, runtime.config.captures)
        self._read_until = transcripts.read_before_recovery(db, self._project_id, self._file.thread_id)
        settings = runtime.config.for_project(selected.project).extract
        boundary = settings.boundary_tokens * BYTES_PER_TOKEN if selected.is_live else 0
        limit = prompt.PromptBudget(settings.chunk_tokens).turns
        self.chunks = Chunker(condense(self._readable_turns()), self._is_unread, limit, boundary)

    def raw_turns(self) -> Iterator[Turn]:
        return _with_heartbeat(self.transcript.raw_turns(), self._heartbeat)

    def _readable_turns(self) -> Iterator[Turn]:
        selected = self._selected
        turns = _with_heartbeat(self.transcript.turns(), self._heartbeat)
        turns = self._attribution.turns_of(None if selected.share == "whole" else selected.project, turns)
        hidden = transcripts.forgotten_turns(self._db, self._project_id) | self._keys_of_private_forks()
        pauses = [] if selected.is_named else capture.pauses(self._db, self._project_id)
        for turn in _without_hidden(turns, hidden):
            if not any(since <= turn.at < until for since, until in pauses):
                yield turn

    def _keys_of_private_forks(self) -> set[int]:
        """A fork copies the turns of a private session under an id that has no marker."""
        keys: set[int] = set()
        for file in transcripts.of_lineage(self._db, self._file.lineage):
            with suppress(JobError, OSError):
                if is_private(self._runtime.data_dir, file):
                    keys.update(turn.key for turn in open_transcript(Path(file.path)).turns())
        return keys

    def _is_unread(self, turn: Turn) -> bool:
        if self._redo:
            return True
        was_read = transcripts.was_read(self._db, self._project_id, turn.key, self._reader)
        return turn.at >= self._read_until and not was_read

    def finish(self) -> None:
        """Record what the pass found out about the file. Call it when `chunks` has no more."""
        file, transcript = self._file, self.transcript
        if self._selected.share == "first":
            self._queue_later_projects()
        if transcript.roles["assistant"] and file.host != submitted.HOST:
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
        file, path = self._file, Path(self._file.path)
        if self._selected.share == "later":
            visits.mark_read(self._db, file.path, self._selected.project.root, file.stamp, self._reader)
            return
        transcripts.save(self._db, replace(file, read_by=self._reader, read_for=self._project_id))
        is_our_copy = file.host == submitted.HOST and path.parent == self._runtime.data_dir.submitted
        if (
            is_our_copy
            and stamp_of(path.stat()) == file.stamp
            and path.read_bytes().endswith(submitted.END.encode())
        ):
            path.unlink()


def _with_heartbeat(turns: Iterator[Turn], heartbeat: Callable[[], None]) -> Iterator[Turn]:
    for turn in turns:
        heartbeat()
        yield turn


def _without_hidden(turns: Iterator[Turn], hidden: set[int]) -> Iterator[Turn]:
    """The answers to a hidden turn go too: they tend to repeat it."""
    is_answering = False
    for turn in turns:
        is_answering = turn.key in hidden or (is_answering and turn.role != "user")
        if turn.key not in hidden and not (is_answering and turn.role == "assistant"):
            yield turn
