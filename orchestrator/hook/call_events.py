"""The hooks around tool calls, and at a subagent's start. They wake no worker, and wait for nothing."""

from __future__ import annotations

import os

from orchestrator.hook import snapshots
from orchestrator.hook.base_dialect import text_at
from orchestrator.hook.call import Call, in_project, patched_files
from orchestrator.hook.recognition import recognise
from orchestrator.hook.repository import locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.checks import Guard
    from orchestrator.hook.lines import Trees
    from orchestrator.hook.run import Run
    from orchestrator.hook.snapshot_shape import Snapshot
    from orchestrator.hook.state import Given

_MAX_ARGUMENTS = 40  # Of one command, that are tried as files.


def handle(run: Run) -> None:
    if run.event.kind == "subagent":
        _brief_subagent(run)
        return
    for snapshot, trees in _projects(run):
        if run.event.kind == "after_call":
            _after(run, snapshot, trees)
        elif snapshot.get("checks") and (call := _call(run, trees)):
            guard = _guard(run, snapshot)
            if reason := guard.before(call):
                run.reply = run.dialect.denial(run.event, reason)
                run.spool("stopped", by=guard.stopped_by)
                return


def _projects(run: Run) -> list[tuple[Snapshot, Trees]]:
    """The project of the session's folder, and the one in which it started if that lies around it.

    An agent that steps into a submodule can still act on the outer repository.
    """
    found = [run.trees]
    if run.trees[0].startswith(f"{(started_in := run.state.values.get('tree', run.trees[0]))}/"):
        found.append(recognise(run.data_dir, started_in))
    return [(snapshots.load_for_tools(run.data_dir, root), (tree, root)) for tree, root in found]


def _after(run: Run, snapshot: Snapshot, trees: Trees) -> None:
    reminds = snapshot.get("tool_calls") and snapshot.get("triggered")
    awaits = any(check["after"] for check in snapshot.get("checks", ()))
    if not (reminds or awaits) or not (call := _call(run, trees)):
        return
    if awaits:
        run.attempt(lambda: _guard(run, snapshot).after(call))
    if reminds:
        from orchestrator.hook.reminders import for_call

        if call.command and snapshot["triggers"]["paths"]:
            call.paths += _in_project(run, _files_named(run, call), trees)
        run.inject(for_call(snapshot, _conversation(run), call, trees, run.host), "call", were_matched=True)


def finish(run: Run) -> None:
    """Send the agent back, if a check of the turn's end says so."""
    for snapshot, _ in _projects(run):
        guard = _guard(run, snapshot)
        if reason := guard.finish():
            run.reply = run.dialect.send_back(reason)
            run.spool("sent_back", by=guard.stopped_by)


def _brief_subagent(run: Run) -> None:
    from orchestrator.hook.injection import Teller

    snapshot = snapshots.load(run.data_dir, run.root)
    if snapshot.get("subagents"):
        teller = Teller(snapshot, _conversation(run), run.trees, run.host, run.instructions)
        run.inject(teller.for_subagent(), "subagent")


def _conversation(run: Run) -> Given:
    return run.state.of_subagent(run.event.subagent) if run.event.subagent else run.state


def _guard(run: Run, snapshot: Snapshot) -> Guard:
    from orchestrator.hook.checks import Guard

    return Guard(snapshot.get("checks", ()), run.state.calls)


def _call(run: Run, trees: Trees) -> Call | None:
    """The event's call, if it is one of the shell or a file tool."""
    dialect, payload = run.dialect, run.event.payload
    kind = dialect.tools.get(text_at(payload, dialect.tool_field))
    arguments = payload.get(dialect.input_field)
    if kind is None or not isinstance(arguments, dict):
        return None
    text = text_at(arguments, *dialect.command_arguments)
    patched = patched_files(text) if kind != "shell" or "apply_patch" in text.partition("<<")[0] else []
    path = text_at(arguments, *dialect.path_arguments)
    has_run = run.event.kind == "after_call"
    return Call(
        "edit" if patched else kind,
        command=text if kind == "shell" else "",
        paths=_in_project(run, patched or [path] * bool(path), trees),
        identity=f"{run.event.subagent} {text or sorted(arguments.items())}",
        output="\n".join(_texts([payload.get(each) for each in dialect.output_fields])) if has_run else "",
        failed=dialect.has_failed(run.event) if has_run else None,
    )


def _folder(run: Run) -> str:
    arguments = run.event.payload.get(run.dialect.input_field)
    return os.path.join(run.cwd, text_at(arguments, *run.dialect.folder_arguments))


def _texts(value: object) -> list[str]:
    """All the text in an output, however a host has nested it."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for each in value for text in _texts(each)]
    return [value] if isinstance(value, str) else []


def _files_named(run: Run, call: Call) -> list[str]:
    """The files among a command's arguments. Some hosts read files only through the shell."""
    named = [os.path.join(each.folder, word) for each in call.commands for word in each.arguments]
    folder = _folder(run)
    return [path for path in named[:_MAX_ARGUMENTS] if os.path.isfile(os.path.join(folder, path))]


def _in_project(run: Run, paths: list[str], trees: Trees) -> list[str]:
    """The paths that lie in any of the project's worktrees, each relative to its own."""
    folder, found = _folder(run), []
    for path in paths:
        tree, root, _ = locate(os.path.dirname(os.path.join(folder, path)))
        found += in_project([path], folder, (tree, *trees) if root == trees[1] else trees)
    return found
