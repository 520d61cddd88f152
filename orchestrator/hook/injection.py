"""Choosing what a session is told, from the files that the worker has prebuilt."""

from __future__ import annotations

import time

from orchestrator.hook.places import Places, key, read, write
from orchestrator.hook.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.places import Json

_DAY_SECONDS = 86_400


def prebuilt(places: Places, root: str) -> Json:
    own = read(places.recall(root))
    if own.get("root") == root:
        return own
    general = read(places.general)
    enabled = general.get("enabled", False)
    for folder, setting in general.get("folders", ()):  # The deepest comes last.
        if f"{root}/".startswith(folder.rstrip("/") + "/"):
            enabled = setting
    return general if enabled else {}


def unseen(recall: Json, state: State) -> str:
    """All of memory for a conversation that has none of it; otherwise only the entries that it lacks."""
    given = state.values.get("given") or []
    lines = {key(line): line for line in recall.get("lines", ())}
    new = {digest: line for digest, line in lines.items() if digest not in given}
    if given and new:
        text: str = recall["update"].replace("\0", "".join(f"- {line}\n" for line in new.values()))
    else:
        text = "" if given else recall.get("text", "")
    if text:
        state.values["given"] = [*given, *new] or [key(text)]
        state.mark_injection()
    return text


def notice(places: Places, root: str, recall: Json) -> str:
    """One line for the user: each change once, and each lasting problem once a day."""
    today = int(time.time() // _DAY_SECONDS)
    problem, stuck, changed = read(places.problem), recall.get("stuck"), recall.get("changed")
    due = []
    if problem:
        due.append(("problem", f"{today} {key(problem['line'])}", problem["line"]))
    if stuck and time.time() - stuck["since"] >= _DAY_SECONDS:
        due.append((f"stuck {key(root)}", str(today), stuck["line"]))
    if changed:
        due.append((f"changed {key(root)}", changed["revision"], changed["line"]))
    told = read(places.told) if due else {}
    due = [(subject, version, line) for subject, version, line in due if told.get(subject) != version]
    if not due:
        return ""
    try:
        write(places.told, told | {subject: version for subject, version, _ in due})
    except OSError:
        return ""
    return "Afterword: " + " ".join(line for _, _, line in due)
