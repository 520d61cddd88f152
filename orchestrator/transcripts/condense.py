"""Shrinking a conversation to what memory can use, with secrets taken out.

A turn is kept or left out whole, and keeps its key. What is kept of it is cut, never reworded.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from orchestrator.text.plain import clean, size
from orchestrator.text.redaction import redact
from orchestrator.transcripts import calls, narration
from orchestrator.transcripts.clipping import CUT, clip, excerpt
from orchestrator.transcripts.failures import telling_lines
from orchestrator.transcripts.model import Turn

PASTE_BYTES = 8000
_NO_OUTPUT = "(no output)"

# Characters kept of the head and of the tail.
_LAST_WORDS = (180, 220)
_PROPOSAL = (200, 600)  # Last words that a short reply leans on.
_OUTCOME = (400, 300)  # The last words of all.
_OPENING = (200, 0)
_REACTION = (320, 0)  # The first words after a failure.
_TELLING_COMMAND = (240, 0)  # One that failed, was tried after a failure, or was interrupted.
_TELLING_CALL = (140, 0)  # The same, of another tool than the shell.
_RESULT = (60, 0)
# Characters kept in all.
_ERROR = 400
_DIAGNOSIS = 240
_REMARK = 160
_ACTION = 80

_SHORT_ANSWER = 40  # Characters of a reply that cannot be understood without the question.
_BARE_REPLY = 15  # The same, where nothing was asked.
_STEPS_BEFORE_AN_INTERRUPTION = 2
_REMARKS_AFTER_A_FAILURE = 2
_CALLS_TO_RETRY = 12
_LIKENESS_OF_A_RETRY = 0.5
_ACTIONS_IN_AN_EXCHANGE = 5
_FILES_IN_AN_EXCHANGE = 2


def condense(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Keep the person's words, what they answer, failures and what got past them, and a trace of the work."""
    exchange = _Exchange(is_opening=True)
    waiting: deque[_Step] = deque()
    for step in _steps(turns):
        if step.turn.role == "user":
            yield from exchange.end(list(waiting), step.turn)
            yield replace(step.turn, text=_typed(step.turn.text))
            waiting.clear()
            exchange = _Exchange(failures=exchange.failures)
            continue
        waiting.append(step)
        if len(waiting) > _STEPS_BEFORE_AN_INTERRUPTION:
            yield from exchange.middle(waiting.popleft())
    yield from exchange.end(list(waiting), None)


def shown(turn: Turn) -> dict[str, object]:
    """A turn as a model sees it."""
    return {"role": turn.role, "text": turn.text} | ({"failed": True} if turn.failed else {})


@dataclass(frozen=True, eq=False)
class _Step:
    turn: Turn
    result: Turn | None = None  # The output of a call.


def _steps(turns: Iterable[Turn]) -> Iterator[_Step]:
    call = None
    for turn in turns:
        if turn.is_denial:  # The call never ran, and our own check is no trap.
            pass
        elif call and turn.role == "output":
            yield _Step(call, turn)
        else:
            # A question form has no output. Its words follow as the assistant's.
            if call and not (turn.role == "assistant" and calls.only_looks(call)):
                yield _Step(call)
            if turn.role != "command":
                yield _Step(turn)
        call = turn if turn.role == "command" else None
    if call:
        yield _Step(call)


@dataclass
class _Failure:
    """A failed call that has not been seen to work since."""

    tool: str
    words: frozenset[str]
    calls_since: int = 0
    was_acted_on: bool = False

    def is_retried_by(self, tool: str, words: frozenset[str]) -> bool:
        shared = len(words & self.words)
        return tool == self.tool and shared >= _LIKENESS_OF_A_RETRY * len(words | self.words)


@dataclass
class _Exchange:
    """What the agent does between two turns of the user.

    A reading may start at any prompt, so nothing from an earlier exchange is a reason to leave a turn out.
    """

    is_opening: bool = False  # No typed prompt came first: a skill or a plan started the session.
    failures: list[_Failure] = field(default_factory=list)
    has_spoken: bool = False
    remarks_due: int = 0
    errors: set[str] = field(default_factory=set)
    actions: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)

    def end(self, steps: list[_Step], reply: Turn | None) -> Iterator[Turn]:
        was_interrupted = bool(steps) and steps[-1].turn.role != "assistant"
        last_words = [step for step in steps if step.turn.role == "assistant"][-1:]
        if steps and not was_interrupted and steps[0].turn.role == "assistant":
            last_words.append(steps[0])  # What a question form asks about stands before it.
        for step in steps:
            if step in last_words:
                yield from _with_text(step.turn, _last_words(step.turn.text, reply))
            else:
                yield from self.middle(step, is_wanted=was_interrupted)

    def middle(self, step: _Step, *, is_wanted: bool = False) -> Iterator[Turn]:
        if step.turn.role == "assistant":
            yield from _with_text(step.turn, self._remark(step.turn.text))
        elif step.turn.role == "command":
            yield from self._call(step.turn, step.result, is_wanted or bool(step.turn.note))
        elif step.turn.failed:
            yield replace(step.turn, text=_error(step.turn))

    def _remark(self, text: str) -> str:
        is_first, self.has_spoken = not self.has_spoken, True
        if is_first and self.is_opening:
            return narration.ends(text, *_OPENING)
        if self.remarks_due:
            self.remarks_due -= 1
            # What the agent sets out to do right after a failure is often the way out.
            return (
                narration.ends(text, *_REACTION) if self.remarks_due else narration.findings(text, _DIAGNOSIS)
            )
        if narration.names_a_cause(text):
            return narration.findings(text, _DIAGNOSIS)
        return narration.findings(text, _REMARK) if is_first else ""

    def _call(self, call: Turn, result: Turn | None, is_wanted: bool) -> Iterator[Turn]:
        only_looks = calls.only_looks(call)
        if result and result.failed:
            yield from self._failed(call, result, only_looks, is_wanted)
            return
        is_recovery = self._recovers(call, only_looks)
        trace = "" if only_looks else self._trace(call)
        if call.action == "edit" and (is_recovery or is_wanted):
            yield from _with_text(call, _edit(call))
        elif is_recovery or is_wanted:
            yield from _with_text(call, _telling(call))
            if result and call.action == "shell":
                yield replace(result, text=clip(result.text, *_RESULT) or _NO_OUTPUT)
        else:
            yield from _with_text(call, trace)

    def _failed(self, call: Turn, result: Turn, only_looks: bool, is_wanted: bool) -> Iterator[Turn]:
        error = _error(result)
        is_shell = call.action == "shell"
        known_as = f"{_telling(call) if is_shell else calls.tool_of(call)}\0{error}"
        found_nothing = only_looks and is_shell and error == _NO_OUTPUT
        if not is_wanted and (found_nothing or known_as in self.errors):
            return
        self.errors.add(known_as)
        if call.action != "edit":
            self.failures.append(_Failure(calls.tool_of(call), calls.words_of(call), was_acted_on=only_looks))
            del self.failures[:-_CALLS_TO_RETRY]
            self.remarks_due = max(self.remarks_due, 1 if only_looks else _REMARKS_AFTER_A_FAILURE)
        is_plain_edit = call.action == "edit" and not is_wanted
        yield from _with_text(call, _edit(call) if is_plain_edit else _telling(call))
        yield replace(result, text=error)

    def _recovers(self, call: Turn, only_looks: bool) -> bool:
        """Whether a call that worked retries a failed one, or is the first thing done about it."""
        if not self.failures:
            return False
        tool, words = calls.tool_of(call), calls.words_of(call)
        recovers = False
        still_open = []
        for failure in self.failures:
            failure.calls_since += 1
            is_retry = failure.is_retried_by(tool, words)
            recovers |= is_retry or not (only_looks or failure.was_acted_on)
            failure.was_acted_on |= not only_looks
            if not is_retry and failure.calls_since < _CALLS_TO_RETRY:
                still_open.append(failure)
        self.failures = still_open
        return recovers

    def _trace(self, call: Turn) -> str:
        """The start of a call, if it is among the first of its kind."""
        if call.action == "edit":
            seen, limit, name = self.files, _FILES_IN_AN_EXCHANGE, calls.edited_file(call)
        else:
            seen, limit = self.actions, _ACTIONS_IN_AN_EXCHANGE
            name = calls.tool_of(call) or " ".join(
                call.text[calls.start_of_work(call) :][:_ACTION].split()[:3]
            )
        if name in seen or len(seen) >= limit:
            return ""
        seen.add(name)
        return _edit(call) if call.action == "edit" else _action(call)


def _with_text(turn: Turn, text: str) -> Iterator[Turn]:
    if text:
        yield replace(turn, text=text)


def _last_words(text: str, reply: Turn | None) -> str:
    if reply is None:
        return narration.ends(text, *_OUTCOME)
    asks = "?" in text[-_LAST_WORDS[1] :]
    leans_on_them = len(reply.text) <= (_SHORT_ANSWER if asks else _BARE_REPLY)
    return narration.ends(text, *(_PROPOSAL if leans_on_them else _LAST_WORDS))


def _typed(text: str) -> str:
    if size(text) <= PASTE_BYTES:
        return redact(clean(text).strip())
    half = PASTE_BYTES // 2
    head = len(text[:half].encode("utf-8", "replace")[:half].decode(errors="ignore"))
    tail = len(text[-half:].encode("utf-8", "replace")[-half:].decode(errors="ignore"))
    return clip(text, head, tail)


def _error(result: Turn) -> str:
    text = clean(result.text).strip()
    return excerpt(text, telling_lines(text, _ERROR)) or _NO_OUTPUT


def _telling(call: Turn) -> str:
    return clip(call.text, *(_TELLING_COMMAND if call.action == "shell" else _TELLING_CALL))


def _action(call: Turn) -> str:
    start = calls.start_of_work(call)
    return (CUT.lstrip() if start else "") + clip(call.text[start:], _ACTION, 0)


def _edit(call: Turn) -> str:
    """The tool, and the file with its folder."""
    text = clean(call.text[:2000])
    name = "/".join(calls.edited_file(call).split("/")[-2:])
    start = text.find(name)
    parts = [(0, len(calls.tool_of(call)) + 1), (start, start + len(name))]
    return excerpt(text, parts).removesuffix(CUT.rstrip()) if start >= 0 else clip(text, _ACTION, 0)
