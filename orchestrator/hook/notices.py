"""What a session's start shows the user."""

from __future__ import annotations

import time

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import key, read, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.snapshot_shape import Queued, Snapshot

_DAY_SECONDS = 86_400
_SHOWN_KEPT = 200  # The next refresh takes a line that was shown out of the queue.


def _changes_of(root: str) -> str:
    return f"changed {key(root)}"


def last_told_revision(data_dir: DataDir, root: str) -> int:
    """The revision up to which notices have covered a project's changes."""
    number = read(data_dir.told).get(_changes_of(root))
    return number if isinstance(number, int) else 0


def set_told_revision(data_dir: DataDir, root: str, number: int) -> None:
    """For a root that has passed to another project."""
    if number != last_told_revision(data_dir, root):
        write(data_dir.told, read(data_dir.told) | {_changes_of(root): number})


def shown_from_queue(data_dir: DataDir) -> list[int]:
    """The queued lines that were shown last, by their times."""
    shown = read(data_dir.told).get("queued")
    return shown if isinstance(shown, list) else []


def _queued(data_dir: DataDir, root: str, snapshot: Snapshot) -> list[Queued]:
    if not (lines := read(data_dir.queued).get("lines")):
        return []
    project_id = snapshot.get("id") or read(data_dir.recall(root)).get("id")  # Recall may be off.
    shown = shown_from_queue(data_dir)
    return [each for each in lines if each["project"] in ("global", project_id) and each["at"] not in shown]


def notice(data_dir: DataDir, root: str, snapshot: Snapshot) -> str:
    """What to show the user: each change once, and each lasting problem once a day."""
    today = int(time.time() // _DAY_SECONDS)
    problem, stuck, changed = data_dir.read_problem(), snapshot.get("stuck"), snapshot.get("changed")
    due = []
    if recovered := read(data_dir.news):
        due.append(("recovered", recovered["at"], recovered["line"]))
    if problem and not (recovered and recovered["line"] in problem):
        due.append(("problem", f"{today} {key(problem)}", problem))
    if stuck and time.time() - stuck["since"] >= _DAY_SECONDS:
        due.append((f"stuck {key(root)}", str(today), stuck["line"]))
    for project_id in dict.fromkeys(("global", snapshot.get("id", "global"))):
        if line := read(data_dir.unreadable(project_id)).get("line"):
            due.append((f"unreadable {project_id}", f"{today} {key(line)}", line))
    if changed:
        due.append((_changes_of(root), changed["revision"], changed["line"]))
    if queued := _queued(data_dir, root, snapshot):
        shown = [*shown_from_queue(data_dir), *(each["at"] for each in queued)][-_SHOWN_KEPT:]
        due.append(("queued", shown, "\n".join(each["line"] for each in queued)))
    told = read(data_dir.told) if due else {}
    due = [(subject, version, line) for subject, version, line in due if told.get(subject) != version]
    if not due:
        return ""
    try:
        write(data_dir.told, told | {subject: version for subject, version, _ in due})
    except OSError:
        return ""
    return "Afterword: " + "\n".join(line for _, _, line in due)
