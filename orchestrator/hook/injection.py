"""Choosing what a session is told, from the files that the worker has prebuilt."""

from __future__ import annotations

import os
import time

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import key, read, stamp, write
from orchestrator.hook.state import Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.json_files import Json

    Trees = tuple[str, str]

_DAY_SECONDS = 86_400


def _general(data_dir: DataDir, root: str) -> Json:
    """Global memory's file, with the settings that hold for a project."""
    general = read(data_dir.general)
    for folder, own in general.get("folders", ()):  # The deepest comes last.
        if f"{root}/".startswith(folder.rstrip("/") + "/"):
            general |= own if isinstance(own, dict) else {"enabled": own}  # Version 0.1 wrote only that.
    return general


def every_n_turns(data_dir: DataDir, root: str) -> int:
    return int(_general(data_dir, root).get("every_n_turns", 10))


def prebuilt(data_dir: DataDir, root: str) -> Json:
    recall = read(data_dir.recall(root))
    if recall.get("root") != root:
        recall = _general(data_dir, root)
    if recall.get("enabled"):
        return recall
    return {name: recall[name] for name in ("stuck", "changed", "settings_stamp") if name in recall}


def is_outdated(data_dir: DataDir, recall: Json) -> bool:
    """Whether the user has saved their settings or a page of memory since `recall` was built."""
    if recall and recall.get("settings_stamp") != stamp(data_dir.settings_file):
        return True
    return "id" in recall and recall.get("stamps") != data_dir.stamps(recall["id"])


def current(entries: list[Json], trees: Trees) -> list[Json]:
    """Without those that name a path which is gone from the session's working tree and the main one."""
    return [
        entry
        for entry in entries
        if all(any(os.path.exists(f"{tree}/{path}") for tree in trees) for path in entry["paths"])
    ]


def _framed(recall: Json, frame: str, entries: list[Json], left_out: int = 0) -> str:
    # An entry must not end the block, or what follows would pass for the user's own words.
    lines = "".join(f"- {entry['text']}\n" for entry in entries).replace(
        "</afterword-memory", "< afterword-memory"
    )
    return str(recall["frames"][frame]).replace("\1", str(left_out)).replace("\0", lines)


def _for_host(entries: list[Json], host: str) -> list[Json]:
    """What came from a tool's own store reaches that tool from there."""
    return [entry for entry in entries if entry.get("native") != host]


def compose(recall: Json, trees: Trees, host: str = "", reserved: int = 0) -> tuple[str, list[Json]]:
    wanted = _for_host(recall.get("entries", []), host)
    entries = current(wanted, trees)
    while True:
        left_out = recall.get("left_out", 0) + len(wanted) - len(entries)
        text = (
            _framed(recall, "partial" if left_out else "whole", entries, left_out)
            if entries or left_out
            else ""
        )
        if not entries or len(text.encode()) + reserved <= recall["max_bytes"]:
            return text, entries
        entries.pop()


def recap(data_dir: DataDir, recall: Json, session_id: str) -> str:
    """The session's own record, after a compaction; at most a third of the room."""
    lines = read(data_dir.recap(recall["id"], session_id)).get("lines", []) if "frames" in recall else []
    while lines and len(_framed(recall, "recap", lines).encode()) > recall["max_bytes"] // 3:
        del lines[0]
    return _framed(recall, "recap", lines) if lines else ""


def _lacking(entries: list[Json], state: Given) -> list[Json]:
    given = set(state.values.get("given") or ())
    return [
        entry for entry in entries if key(entry["text"]) not in given and not given.issuperset(entry["ids"])
    ]


def _note(state: Given, entries: list[Json]) -> None:
    marks = [mark for entry in entries for mark in (key(entry["text"]), *entry["ids"])]
    state.values["given"] = [*(state.values.get("given") or ["started"]), *marks]


def unseen(recall: Json, state: Given, trees: Trees, host: str, reserved: int = 0) -> str:
    """All of memory for a conversation that has none of it; otherwise only the entries that it lacks."""
    text, entries = compose(recall, trees, host, reserved)
    if state.values.get("given"):
        entries = _lacking(entries, state)
        text = _framed(recall, "update", entries) if entries else ""
    elif text:
        state.mark_injection()
    if text:
        _note(state, entries)
    return text


def matching(
    data_dir: DataDir, recall: Json, state: Given, trees: Trees, prompt: str, room: int, host: str
) -> tuple[str, list[str]]:
    """The text for the entries that match a prompt and are new to the session, and their ids."""
    from orchestrator.hook.matching import MAX_MATCHES, matches

    found = _for_host(matches(data_dir.database_file, recall["id"], prompt), host)
    entries = current(_lacking(found, state), trees)[:MAX_MATCHES]
    while entries and len(_framed(recall, "matches", entries).encode()) > room:
        entries.pop()
    if not entries:
        return "", []
    _note(state, entries)
    return _framed(recall, "matches", entries), [entry["ids"][0] for entry in entries]


def notice(data_dir: DataDir, root: str, recall: Json) -> str:
    """One line for the user: each change once, and each lasting problem once a day."""
    today = int(time.time() // _DAY_SECONDS)
    problem, stuck, changed = read(data_dir.problem), recall.get("stuck"), recall.get("changed")
    due = []
    if recovered := read(data_dir.news):
        due.append(("recovered", recovered["at"], recovered["line"]))
    if problem and not (recovered and recovered["line"] in problem["line"]):
        due.append(("problem", f"{today} {key(problem['line'])}", problem["line"]))
    if stuck and time.time() - stuck["since"] >= _DAY_SECONDS:
        due.append((f"stuck {key(root)}", str(today), stuck["line"]))
    for project_id in dict.fromkeys(("global", recall.get("id", "global"))):
        if line := read(data_dir.unreadable(project_id)).get("line"):
            due.append((f"unreadable {project_id}", f"{today} {key(line)}", line))
    if changed:
        due.append((f"changed {key(root)}", changed["revision"], changed["line"]))
    told = read(data_dir.told) if due else {}
    due = [(subject, version, line) for subject, version, line in due if told.get(subject) != version]
    if not due:
        return ""
    try:
        write(data_dir.told, told | {subject: version for subject, version, _ in due})
    except OSError:
        return ""
    return "Afterword: " + " ".join(line for _, _, line in due)
