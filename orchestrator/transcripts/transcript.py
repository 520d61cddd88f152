"""A session's turns, in any format: with their keys and times, and without what is private."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from orchestrator.hook.checks import DENIAL_OPENING
from orchestrator.text.error_lines import hides_a_failure
from orchestrator.text.plain import CITATION, digest
from orchestrator.text.private import PrivateSpans
from orchestrator.transcripts.content import split_tagged
from orchestrator.transcripts.model import HIDDEN_ROLES, Damage, Header, Turn
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.segments import Segment, SegmentBuilder

MEMORY_TAG = "afterword-memory"
_DENIAL = f"<{MEMORY_TAG}>\n{DENIAL_OPENING}"
_DENIAL_WITHIN = 500  # Characters. A host puts a few words of its own before it.


@dataclass
class Transcript:
    source: Source
    header: Header
    read_turns: Callable[[Source, Header], Iterator[Turn]]
    # Whether the records from a restart on can be read alone. A rewind may reach back past it.
    stands_alone: Callable[[Source, Header], bool]
    # The rest describes the last pass of `turns`, as far as it has come.
    damage: Damage = field(default_factory=Damage)
    roles: Counter[str] = field(default_factory=Counter)
    rewound_keys: list[int] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    _pass: Source | None = None

    def can_resume_after(self, segment: Segment) -> bool:
        is_unchanged = self.source.fingerprint(segment.end.offset) == segment.fingerprint
        return is_unchanged and self.stands_alone(replace(self.source, start=segment.end), self.header)

    def turns(self, after: Sequence[Segment] | None = None) -> Iterator[Turn]:
        """The conversation without private spans, each turn with its key and a time later than the last.

        With `after`, it starts where those segments end, and adds to `segments` as it goes.
        """
        self.segments = list(after or ())
        source = self._pass = replace(self.source, start=after[-1].end if after else None)
        self.damage, self.roles, self.rewound_keys = source.damage, Counter(), []
        repeats = Counter(identity for segment in self.segments for identity in segment.identities)
        builder = None if after is None else SegmentBuilder(after[-1].end.offset if after else 0)
        private = PrivateSpans()
        previous = Turn("attached", "", after[-1].last_turn_at if after else 0)
        for turn in self._all_turns(source):
            if builder:
                restart, source.offered = source.offered, None
                # A later reading must meet each private span again, to know its echoes.
                if restart and builder.can_end_at(restart) and not private.has_seen_one:
                    self.segments.append(builder.end_at(restart, source, previous.at))
                    builder = SegmentBuilder(restart.offset)
                builder.add(turn)
            if turn.role in HIDDEN_ROLES:
                continue
            text = turn.keyed_text or turn.text
            identity = digest(f"{turn.anchor}\0{turn.role}\0{len(text)}\0{text[:2000]}")
            if builder:
                builder.identities.append(identity)
            repeats[identity] += 1
            turn.key = identity if repeats[identity] == 1 else digest(f"{identity} {repeats[identity]}")
            _remove_private_spans(turn, previous, private)
            turn.at = max(turn.at or previous.at or source.modified_at(), previous.at + 0.001)
            self.roles[turn.role] += 1
            previous = turn
            if turn.is_rewound:
                self.rewound_keys.append(turn.key)
            elif turn.text or turn.role == "output":
                yield turn

    def raw_turns(self, number: int) -> Iterator[Turn]:
        """The turns of one segment, whole and unredacted, the hidden ones too.

        The number after the last stands for what `turns` has reached since.
        Rewound prompts count as attached.
        """
        start = self.segments[number - 1].end if number else None
        end = self.segments[number].end.offset if number < len(self.segments) else self._reached()
        for turn in self._all_turns(replace(self.source, start=start, end=end)):
            yield replace(turn, role="attached") if turn.is_rewound and turn.role == "user" else turn

    def to_copy(self) -> Iterator[Turn]:
        """The turns as the format gives them, hidden ones too, without what is private or was rewound."""
        private, previous = PrivateSpans(), Turn("attached", "")
        for turn in self.read_turns(replace(self.source), self.header):
            _remove_private_spans(turn, previous, private)
            previous = previous if turn.role in HIDDEN_ROLES else turn
            if (turn.text or turn.role == "output") and not turn.is_rewound:
                yield turn

    def _reached(self) -> int | None:
        offset = self._pass.offset if self._pass else None
        return None if offset is None else offset + 1

    def _all_turns(self, source: Source) -> Iterator[Turn]:
        command = ""
        for turn in self.read_turns(source, self.header):
            if turn.role == "output":
                turn.is_denial = _DENIAL in turn.text[:_DENIAL_WITHIN]
                turn.failed = turn.failed or turn.is_denial or hides_a_failure(command, turn.text)
                # A session that looks into its memory must not learn it a second time.
                if f"<{MEMORY_TAG}>" in turn.text or CITATION.search(turn.text):
                    yield replace(turn, role="attached")
                    turn.text, turn.keyed_text = "", None
            elif not turn.text or turn.text.isspace():
                continue
            elif turn.role == "user" and f"</{MEMORY_TAG}>" in turn.text:  # Pasted, or sent back by a host.
                typed, ours = split_tagged(turn.text, MEMORY_TAG)
                yield replace(turn, role="attached", text=ours)
                turn.text, turn.keyed_text = typed, turn.keyed_text or turn.text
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
