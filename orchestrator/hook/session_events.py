"""The hooks of a session's start, prompts, turns and end. They alone may wake the worker."""

from __future__ import annotations

import os
import time

from orchestrator.hook import snapshots
from orchestrator.hook.environment import provider_environment
from orchestrator.hook.json_files import key, read, write
from orchestrator.hook.recognition import is_unsure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.injection import Teller
    from orchestrator.hook.run import Run
    from orchestrator.hook.snapshot_shape import Snapshot

_EARLY_SECONDS = 300  # Codex reports the end of a session a minute late, and then it has to be read.
_SELF_TEST_SECONDS = 15


def handle(run: Run) -> None:
    """Each step returns whether to wake the worker."""
    if run.event.is_self_test:
        _self_test(run)
        return
    if run.dialect.starts_beside_prompt and run.event.kind in ("start", "prompt"):
        run.attempt(run.state.wait_for_others)
    steps = {"start": _start, "prompt": _prompt, "turn": _turn, "end": _end}
    wakes, environment = steps[str(run.event.kind)](run), provider_environment(run.data_dir)
    if wakes or read(run.data_dir.due(environment)).get("at", float("inf")) <= time.time():
        from orchestrator.hook.wake import wake

        run.attempt(lambda: wake(run.data_dir, environment))


def _start(run: Run) -> bool:
    from orchestrator.hook.notices import notice

    dialect, event, state = run.dialect, run.event, run.state
    if event.source in dialect.continuing_sources:
        earlier_id = dialect.parent_id(state) or event.session_id
        state.continue_from(earlier_id, in_its_transcript=dialect.resumes_in_earlier_transcript)
        if not state.values:
            state.values["has_unknown_past"] = True
    else:
        state.values = {"tree": state.values["tree"]} if "tree" in state.values else {}
        run.attempt(state.lose_context)
    snapshot = _current_snapshot(run)
    if dialect.is_attended(event):
        run.notice = notice(run.data_dir, run.root, snapshot)
        run.update_reply()
    if dialect.injects_at_start:
        _give(run, snapshot, is_early=True, was_compacted=event.source == dialect.compacted_source)
    state.values.setdefault("tree", run.trees[0])
    state.values["awaits_prompt"] = True
    state.values["started_at"] = time.time()
    run.attempt(state.save)
    run.spool("start")
    return True


def _prompt(run: Run) -> bool:
    state, values = run.state, run.state.values
    saved_values = values.copy()
    # Early prompts also bring the advice that the session before this one has left meanwhile.
    is_first = values.pop("awaits_prompt", False)
    is_early = is_first or 0 <= time.time() - values.get("started_at", 0) < _EARLY_SECONDS
    if was_compacted := run.dialect.context_was_dropped(state):
        run.attempt(state.lose_context)
    snapshot = _current_snapshot(run)
    _give(run, snapshot, is_early=is_early, was_compacted=was_compacted)
    if snapshot.get("per_prompt") and run.event.prompt:
        run.attempt(lambda: _add_matches(run, snapshot))
    if values != saved_values:
        run.attempt(state.save)
    if state.calls.read():
        from orchestrator.hook.checks import Guard

        run.attempt(Guard((), state.calls).begin_turn)
    return False


def _current_snapshot(run: Run) -> Snapshot:
    """The snapshot, rebuilt first if need be.

    A rule that the user has just deleted must not be given, and a repository that has moved must be known.
    """
    snapshot = snapshots.load(run.data_dir, run.root)
    edits = run.root if is_unsure(run.root) else snapshots.unseen_edits(run.data_dir, snapshot)
    # An edit that cannot be taken in must not hold up every prompt.
    if not edits or run.state.values.get("edits") == key(edits):
        return snapshot
    from orchestrator.hook.wake import take_in_edits

    run.state.values["edits"] = key(edits)
    run.attempt(lambda: take_in_edits(run.data_dir, run.trees[0], is_unsure=is_unsure(run.root)))
    run.find_project()
    return snapshots.load(run.data_dir, run.root)


def _teller(run: Run, snapshot: Snapshot) -> Teller:
    from orchestrator.hook.injection import Teller

    return Teller(snapshot, run.state, run.trees, run.host, run.instructions)


def _give(run: Run, snapshot: Snapshot, *, is_early: bool, was_compacted: bool) -> None:
    """Inject what the conversation lacks, and after a compaction its own record."""
    from orchestrator.hook.injection import recap

    record = recap(run.data_dir, snapshot, run.event.session_id) if was_compacted else ""
    text, entries = _teller(run, snapshot).unseen(len(record.encode()), is_early=is_early)
    run.inject((text + record, entries), run.event.source or "prompt")


def _add_matches(run: Run, snapshot: Snapshot) -> None:
    told = _teller(run, snapshot).matching(run.data_dir, run.event.prompt, len(run.context.encode()))
    run.inject(told, "prompt", were_matched=True)


def _turn(run: Run) -> bool:
    if not run.event.was_sent_back and run.state.calls.read():
        from orchestrator.hook.call_events import finish

        run.attempt(lambda: finish(run))
    turns = run.state.values["turns"] = run.state.values.get("turns", 0) + 1
    run.attempt(run.state.save)
    is_due = turns % snapshots.every_n_turns(run.data_dir, run.root) == 0
    run.spool("turns" if is_due else "turn")
    return is_due


def _end(run: Run) -> bool:
    run.spool("end")
    return True


def _self_test(run: Run) -> None:
    """Prove to `doctor` that work can be queued, a worker started and memory read."""
    from orchestrator.hook.injection import opening_text
    from orchestrator.hook.wake import Errand

    probe = f"{run.data_dir.spool(provider_environment(run.data_dir))}/self-test"
    try:
        write(probe, {})
        os.unlink(probe)
        with Errand("self_test", run.data_dir) as worker:
            worker.ends_within(_SELF_TEST_SECONDS)
        outcome = worker.last_line
    except Exception as error:
        outcome = f"{type(error).__name__}: {error}"
    context = opening_text(snapshots.load(run.data_dir, run.root), run.trees)
    run.reply = {"data": run.data_dir.folder, "worker": outcome, "context": context}
