"""Finding where in a session a phrase first stood, without reading all of the session for each chunk."""

from collections.abc import Callable, Iterable

from orchestrator.extraction.spans import Span
from orchestrator.text.plain import clean, fold
from orchestrator.transcripts import word_filter
from orchestrator.transcripts.model import Role, Turn
from orchestrator.transcripts.transcript import Transcript

# Gives the role of the turn in which each span first stands, unless the user typed it.
FindOrigins = Callable[[set[Span]], dict[Span, Role]]


def find_origins(transcript: Transcript, heartbeat: Callable[[], None], spans: set[Span]) -> dict[Span, Role]:
    """Only the segments whose words allow a match are read, and the part that has been begun."""
    search = _Search(spans)
    for number, segment in enumerate([*transcript.segments, None]):
        if search.is_open and (segment is None or search.may_match(segment.words)):
            search.go_through(transcript.raw_turns(number), heartbeat)
    return search.origins


def _words_to_look_for(span: Span) -> list[int]:
    return word_filter.words_to_look_for(span.text, is_whole=span.kind == "words")


class _Search:
    def __init__(self, spans: set[Span]) -> None:
        self.origins: dict[Span, Role] = {}
        self._words = {span: _words_to_look_for(span) for span in spans}
        self._unseen = set(spans)
        self._doubtful: set[Span] = set()  # They came from outside, unless the user types them too.

    @property
    def is_open(self) -> bool:
        return bool(self._unseen or self._doubtful)

    def may_match(self, words: bytes) -> bool:
        wanted = [self._words[span] for span in self._unseen]
        wanted += [word_filter.as_typed(self._words[span]) for span in self._doubtful]
        return any(word_filter.may_hold(words, hashes) for hashes in wanted)

    def go_through(self, turns: Iterable[Turn], heartbeat: Callable[[], None]) -> None:
        for turn in turns:
            heartbeat()
            if not self.is_open:
                return
            if self._unseen or turn.role == "user":
                self._look_in(turn.role, fold(clean(turn.text)))

    def _look_in(self, role: Role, folded: str) -> None:
        is_outside = role in ("output", "attached")
        for span in [span for span in self._unseen if span.stands_in(folded, is_outside=is_outside)]:
            self._unseen.remove(span)
            self.origins[span] = role
            if role not in ("assistant", "command"):
                self._doubtful.add(span)
        if role == "user":
            for span in [span for span in self._doubtful if span.stands_in(folded)]:
                self._doubtful.remove(span)
                del self.origins[span]
