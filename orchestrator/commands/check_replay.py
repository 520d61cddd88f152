"""Trying a check on a project's recent sessions, with the guard that the hook uses."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from heapq import nlargest
from itertools import chain
from typing import TypedDict

from orchestrator.agents.runtime import Runtime
from orchestrator.errors import JobError
from orchestrator.extraction.attribution import Attribution
from orchestrator.extraction.selected import Selected
from orchestrator.extraction.selection import Selector
from orchestrator.hook import shell
from orchestrator.hook.call import Call, in_project
from orchestrator.hook.check_shape import Check
from orchestrator.hook.checks import Guard
from orchestrator.hook.journal import Marks
from orchestrator.hook.repository import working_tree
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import Config
from orchestrator.store import cancellations
from orchestrator.store.ledger import DAY_SECONDS
from orchestrator.text.plain import clean, iso_time, one_line, shorten
from orchestrator.text.redaction import redact
from orchestrator.transcripts.model import Turn

_DAYS = 30  # For sessions that have not been read yet.
_SESSIONS = 50
_SAMPLES = 5
_SAMPLE_CHARACTERS = 120
_LEAD_CHARACTERS = 30  # Of a long command, before the program that matched.


class Sample(TypedDict):
    date: str
    session: str
    call: str  # The command or the files. For `--finish`, the files that the turn edited.


class Replay(TypedDict):
    sessions: int
    calls: int  # Shell commands and edits.
    stopped: int  # Calls, or for `--finish` turns.
    samples: list[Sample]  # The latest that differ.


def replay(memory: ProjectMemory, config: Config, check: Check) -> Replay:
    """Private sessions, and those that may not be captured, are not opened."""
    runtime = Runtime(memory.data_dir, config, cancellations.mark(memory.db))
    selector = Selector(runtime, memory.db, None, dry_run=True)
    recent = selector.recent_or_read(memory.project, time.time() - _DAYS * DAY_SECONDS)
    sessions = 0
    calls: set[int] = set()  # By their keys, since a fork repeats them.
    stops: dict[int, tuple[float, str, Call]] = {}
    for selected in nlargest(_SESSIONS, recent, key=lambda each: each.modified_at):
        with suppress(JobError, OSError):  # A run reports a bad file.
            first = selector.catalog.project_of(selected.file) or selected.project
            attribution = Attribution(
                selected.file, first, selector.catalog.locator(selected.file), config.captures
            )
            wanted = None if selected.share == "whole" else selected.project
            turns = (turn for turn in selected.open().turns() if attribution.belongs_to(wanted, turn))
            for turn, call, is_stopped in _judged(turns, Guard([check], Marks()), selected):
                if turn.role == "command":
                    calls.add(turn.key)
                if is_stopped:
                    stops[turn.key] = (turn.at, selected.file.thread_id, call)
            sessions += 1
    return Replay(
        sessions=sessions, calls=len(calls), stopped=len(stops), samples=_samples(stops.values(), check)
    )


def _judged(turns: Iterable[Turn], guard: Guard, selected: Selected) -> Iterator[tuple[Turn, Call, bool]]:
    """Each call and each end of a turn, with whether it would have been stopped."""
    edited: dict[str, None] = {}
    previous, call = Turn("user", ""), None
    for turn in chain(turns, [Turn("user", "")]):
        if call and turn.role == "output" and not turn.is_denial:
            call.failed = turn.failed
            guard.after(call)
            edited |= dict.fromkeys([] if turn.failed else call.paths)
        if call := _call(turn, selected):
            yield turn, call, bool(guard.before(call))
        elif turn.role == "user":
            if previous.role == "assistant":  # Otherwise the user interrupted it.
                yield previous, Call("edit", paths=edited), bool(guard.finish())
            guard.begin_turn()
            edited = {}
        previous = turn


def _call(turn: Turn, selected: Selected) -> Call | None:
    if turn.action == "shell":
        return Call("shell", command=turn.text)
    if turn.action != "edit":
        return None
    start = selected.file.cwd or selected.project.root
    folder = turn.cwd or start
    trees = [working_tree(start if selected.share != "later" else folder), selected.project.root]
    return Call("edit", paths=in_project(turn.paths, folder, trees), identity=turn.text)


def _samples(stops: Iterable[tuple[float, str, Call]], check: Check) -> list[Sample]:
    samples: dict[str, Sample] = {}
    for at, thread_id, call in sorted(stops, key=lambda stop: -stop[0]):
        text = _shown(call, check)
        samples.setdefault(text, Sample(date=iso_time(at), session=thread_id, call=text))
        if len(samples) == _SAMPLES:
            break
    return list(samples.values())


def _shown(call: Call, check: Check) -> str:
    """One short line without secrets. Of a long command, the part that matched."""
    text = one_line(redact(clean(call.command or ", ".join(call.paths))))
    places = [text.find(part) for each in check["command"] for part in (each, shell.words(each)[0])]
    start = next((place for place in places if place >= 0), 0) - _LEAD_CHARACTERS
    if start > 0 and len(text) > _SAMPLE_CHARACTERS:
        text = f"…{text[start:]}"
    return shorten(text, _SAMPLE_CHARACTERS)
