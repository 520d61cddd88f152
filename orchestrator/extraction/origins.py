"""Finding where in a session a phrase first stood, without reading all of the session for each chunk."""

from collections.abc import Callable, Iterable

from orchestrator.text.plain import clean, fold, occurs
from orchestrator.transcripts import word_filter
from orchestrator.transcripts.model import Role, Turn
from orchestrator.transcripts.transcript import Transcript

# Takes folded phrases. Gives the role of the turn in which each first occurs, unless the user typed it.
FindOrigins = Callable[[set[str]], dict[str, Role]]


def find_origins(transcript: Transcript, heartbeat: Callable[[], None], needles: set[str]) -> dict[str, Role]:
    """Only the segments whose words allow a match are read, and the part that has been begun."""
    search = _Search(needles)
    for number, segment in enumerate([*transcript.segments, None]):
        if search.is_open and (segment is None or search.may_match(segment.words)):
            search.go_through(transcript.raw_turns(number), heartbeat)
    return search.origins


class _Search:
    def __init__(self, needles: set[str]) -> None:
        self.origins: dict[str, Role] = {}
        self._words = {needle: word_filter.words_to_look_for(needle) for needle in needles}
        self._unseen = set(needles)
        self._doubtful: set[str] = set()  # They came from outside, unless the user types them too.

    @property
    def is_open(self) -> bool:
        return bool(self._unseen or self._doubtful)

    def may_match(self, words: bytes) -> bool:
        wanted = [self._words[needle] for needle in self._unseen]
        wanted += [word_filter.as_typed(self._words[needle]) for needle in self._doubtful]
        return any(word_filter.may_hold(words, hashes) for hashes in wanted)

    def go_through(self, turns: Iterable[Turn], heartbeat: Callable[[], None]) -> None:
        for turn in turns:
            heartbeat()
            if not self.is_open:
                return
            if self._unseen or turn.role == "user":
                self._look_in(turn.role, fold(clean(turn.text)))

    def _look_in(self, role: Role, folded: str) -> None:
        for needle in [needle for needle in self._unseen if occurs(needle, folded)]:
            self._unseen.remove(needle)
            self.origins[needle] = role
            if role not in ("assistant", "command"):
                self._doubtful.add(needle)
        if role == "user":
            for needle in [needle for needle in self._doubtful if occurs(needle, folded)]:
                self._doubtful.remove(needle)
                del self.origins[needle]
