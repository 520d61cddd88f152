"""Choosing what a session is told, from the snapshots that `recall/` has written."""

from __future__ import annotations

import os

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.json_files import key, read, stamp
from orchestrator.hook.state import Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from orchestrator.hook.snapshot_shape import Line, Occasion, Snapshot, Wording

    Trees = tuple[str, str]  # The session's working tree, and the main one.


def read_snapshot(file: str) -> Snapshot:
    content = read(file)
    if frames := content.pop("frames", None):
        content["wording"] = {occasion: _wording_of_0_1(frame) for occasion, frame in frames.items()}
    return content  # type: ignore[return-value]


def _wording_of_0_1(frame: str) -> Wording:
    """Split the one text that version 0.1 stored, in which control characters marked the places."""
    before_entries, _, closing = frame.partition("\0")
    opening, _, after_count = before_entries.partition("\1")
    return {"opening": opening, "after_count": after_count, "closing": closing}


def _general(data_dir: DataDir, root: str) -> Snapshot:
    """Global memory's snapshot, with the settings that hold for a project."""
    general = read_snapshot(data_dir.general)
    for folder, own in general.get("folders", ()):  # The deepest comes last.
        if f"{root}/".startswith(folder.rstrip("/") + "/"):
            general = {**general, **own} if isinstance(own, dict) else {**general, "enabled": own}
    return general


def every_n_turns(data_dir: DataDir, root: str) -> int:
    return _general(data_dir, root).get("every_n_turns", 10)


def load(data_dir: DataDir, root: str) -> Snapshot:
    """The project's snapshot, or else global memory's. Where recall is off, only its notices."""
    snapshot = read_snapshot(data_dir.recall(root))
    if snapshot.get("root") != root:
        snapshot = _general(data_dir, root)
    if not snapshot or snapshot.get("enabled"):
        return snapshot
    return {
        "stuck": snapshot.get("stuck"),
        "changed": snapshot.get("changed"),
        "settings_stamp": snapshot.get("settings_stamp"),
    }


def is_outdated(data_dir: DataDir, snapshot: Snapshot) -> bool:
    """Whether the user has saved their settings or a page of memory since the snapshot was built."""
    if snapshot and snapshot.get("settings_stamp") != stamp(data_dir.settings_file):
        return True
    return "id" in snapshot and snapshot.get("stamps") != data_dir.stamps(snapshot["id"])


def all_exist(paths: Iterable[str], trees: Trees) -> bool:
    """Whether each path is in one of the working trees."""
    return all(any(os.path.exists(f"{tree}/{path}") for tree in trees) for path in paths)


def _without_stale(entries: list[Line], trees: Trees) -> list[Line]:
    return [entry for entry in entries if all_exist(entry["paths"], trees)]


def _worded(snapshot: Snapshot, occasion: Occasion, entries: list[Line], left_out: int = 0) -> str:
    """The block of text that gives a session these entries."""
    wording: Wording = snapshot["wording"][occasion]
    count = f"{left_out}{wording['after_count']}" if wording["after_count"] else ""
    lines = "".join(f"- {entry['text']}\n" for entry in entries)
    # An entry must not end the block, or what follows would pass for the user's own words.
    lines = lines.replace("</afterword-memory", "< afterword-memory")
    return wording["opening"] + count + lines + wording["closing"]


def _for_host(entries: list[Line], host: str) -> list[Line]:
    """The entries without those from the host's own store, which reach it from there."""
    return [entry for entry in entries if entry.get("native") != host]


def compose(snapshot: Snapshot, trees: Trees, host: str = "", reserved: int = 0) -> tuple[str, list[Line]]:
    """The text that a session starts with, and the entries in it. `reserved` bytes are left free."""
    wanted = _for_host(snapshot.get("entries", []), host)
    entries = _without_stale(wanted, trees)
    while True:
        left_out = snapshot.get("left_out", 0) + len(wanted) - len(entries)
        if not entries and not left_out:
            return "", []
        text = _worded(snapshot, "partial" if left_out else "whole", entries, left_out)
        if not entries or len(text.encode()) + reserved <= snapshot["max_bytes"]:
            return text, entries
        entries.pop()


def recap(data_dir: DataDir, snapshot: Snapshot, session_id: str) -> str:
    """The session's own record, after a compaction; at most a third of the room."""
    if "wording" not in snapshot:
        return ""
    lines = read(data_dir.recap(snapshot["id"], session_id)).get("lines", [])
    while lines and len(_worded(snapshot, "recap", lines).encode()) > snapshot["max_bytes"] // 3:
        del lines[0]
    return _worded(snapshot, "recap", lines) if lines else ""


def _lacking(entries: list[Line], state: Given) -> list[Line]:
    given = set(state.values.get("given") or ())
    return [
        entry for entry in entries if key(entry["text"]) not in given and not given.issuperset(entry["ids"])
    ]


def _note_as_given(state: Given, entries: list[Line]) -> None:
    marks = [mark for entry in entries for mark in (key(entry["text"]), *entry["ids"])]
    state.values["given"] = [*(state.values.get("given") or ["started"]), *marks]


def unseen(snapshot: Snapshot, state: Given, trees: Trees, host: str, reserved: int = 0) -> str:
    """All of memory for a conversation that has none of it; otherwise only the entries that it lacks."""
    text, entries = compose(snapshot, trees, host, reserved)
    if state.values.get("given"):
        entries = _lacking(entries, state)
        text = _worded(snapshot, "update", entries) if entries else ""
    elif text:
        state.mark_injection()
    if text:
        _note_as_given(state, entries)
    return text


def matching(
    data_dir: DataDir, snapshot: Snapshot, state: Given, trees: Trees, prompt: str, room: int, host: str
) -> tuple[str, list[str]]:
    """The text for the entries that match a prompt and are new to the session, and their ids."""
    from orchestrator.hook.matching import MAX_MATCHES, matches

    found = _for_host(matches(data_dir.database_file, snapshot["id"], prompt), host)
    for entry in found:
        entry["text"] += snapshot.get("notes", {}).get(entry["ids"][0], "")
    entries = _without_stale(_lacking(found, state), trees)[:MAX_MATCHES]
    while entries and len(_worded(snapshot, "matches", entries).encode()) > room:
        entries.pop()
    if not entries:
        return "", []
    _note_as_given(state, entries)
    return _worded(snapshot, "matches", entries), [entry["ids"][0] for entry in entries]
