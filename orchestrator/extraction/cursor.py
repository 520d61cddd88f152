"""Where the next reading of a long transcript may start."""

import json
from collections.abc import Iterable, Iterator
from itertools import takewhile

from orchestrator.store import segments, transcripts
from orchestrator.store.database import Database
from orchestrator.store.segments import SegmentRow
from orchestrator.store.transcripts import Reader
from orchestrator.transcripts.model import Turn
from orchestrator.transcripts.records import Restart
from orchestrator.transcripts.segments import Segment
from orchestrator.transcripts.transcript import Transcript


class Cursor:
    """Skips the leading segments that are wholly read. It never passes a turn that is held."""

    def __init__(
        self, db: Database, transcript: Transcript, path: str, project_id: str, reader: Reader
    ) -> None:
        self._db, self._transcript, self._reader = db, transcript, reader
        self._path, self._project_id = path, project_id
        self._skipped = 0
        self._held: dict[int, int] = {}  # The segment of each held turn, by its key.

    def turns(self, *, from_start: bool) -> Iterator[Turn]:
        saved = [] if from_start else self._saved()
        if saved and not self._transcript.can_resume_after(saved[-1]):
            saved = []
        self._skipped = len(saved)
        return self._transcript.turns(after=saved)

    def hold(self, turn: Turn) -> None:
        """Have later readings meet the turn at hand again, unless it is released."""
        self._held[turn.key] = len(self._transcript.segments)

    def release(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            self._held.pop(turn.key, None)

    def save(self) -> None:
        # One segment is read again, since a turn is shown and judged with what came just before it.
        done = min(self._held.values(), default=len(self._transcript.segments)) - 1
        if self._transcript.segments:
            rows = [self._row(segment) for segment in self._transcript.segments[self._skipped : max(done, 0)]]
            segments.replace_from(self._db, self._path, self._project_id, self._skipped, rows)

    def _saved(self) -> list[Segment]:
        rows = segments.of_transcript(self._db, self._path, self._project_id)
        return list(map(_segment, takewhile(lambda row: transcripts.covers(row.read_by, self._reader), rows)))

    def _row(self, segment: Segment) -> SegmentRow:
        return SegmentRow(
            self._reader,
            segment.end.offset,
            json.dumps(segment.end.state),
            segment.fingerprint,
            segment.last_turn_at,
            json.dumps(segment.identities),
            segment.words,
        )


def _segment(row: SegmentRow) -> Segment:
    end = Restart(row.end_offset, json.loads(row.state))
    return Segment(end, row.fingerprint, row.last_turn_at, json.loads(row.identities), row.words)
