"""The hooks around tool calls, and at a subagent's start. They wake no worker, and wait for nothing."""

from __future__ import annotations

import os

from orchestrator.hook import snapshots
from orchestrator.hook.base_dialect import text_at
from orchestrator.hook.call import Call, in_project, patched_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.checks import Guard
    from orchestrator.hook.run import Run
    from orchestrator.hook.snapshot_shape import Snapshot
    from orchestrator.hook.state import Given

_MAX_ARGUMENTS = 40  # Of one command, that are tried as files.


def handle(run: Run) -> None:
    if run.event.kind == "subagent":
        _brief_subagent(run)
        return
    snapshot = snapshots.load_for_tools(run.data_dir, run.root)
    reminds = run.event.kind == "after_call" and snapshot.get("tool_calls") and snapshot.get("triggered")
    if not (reminds or snapshot.get("checks")) or not (call := _call(run)):
        return
    if run.event.kind == "before_call":
        guard = _guard(run, snapshot)
        if reason := guard.before(call):
            run.reply = run.dialect.denial(run.event, reason)
            run.spool("stopped", by=guard.stopped_by)
        return
    if any(check["after"] for check in snapshot["checks"]):
        run.attempt(lambda: _guard(run, snapshot).after(call))
    if reminds:
        from orchestrator.hook.reminders import for_call

        if call.kind == "shell" and snapshot["triggers"]["paths"]:
            call.paths = _files_named(run, call)
        told = for_call(snapshot, _conversation(run), call, run.trees, run.host)
        run.inject(told, "call", were_matched=True)


def finish(run: Run) -> None:
    """Send the agent back, if a check of the turn's end says so."""
    guard = _guard(run, snapshots.load_for_tools(run.data_dir, run.root))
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


def _call(run: Run) -> Call | None:
    """The event's call, if it is one of the shell or a file tool."""
    dialect, payload = run.dialect, run.event.payload
    kind = dialect.tools.get(text_at(payload, dialect.tool_field))
    arguments = payload.get(dialect.input_field)
    if kind is None or not isinstance(arguments, dict):
        return None
    text = text_at(arguments, *dialect.command_arguments)
    paths = patched_files(text) if kind != "shell" or "apply_patch" in text.partition("<<")[0] else []
    if paths:
        kind = "edit"
    elif path := text_at(arguments, *dialect.path_arguments):
        paths = [path]
    has_run = run.event.kind == "after_call"
    return Call(
        kind,
        command=text if kind == "shell" else "",
        paths=in_project(paths, _folder(run), run.trees),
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
    """The project's files among a command's arguments. Some hosts read files only through the shell."""
    named = [os.path.join(each.folder, word) for each in call.commands for word in each.arguments]
    folder = _folder(run)
    files = [path for path in named[:_MAX_ARGUMENTS] if os.path.isfile(os.path.join(folder, path))]
    return in_project(files, folder, run.trees)
