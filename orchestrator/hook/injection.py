"""Choosing what a conversation is told at its start and with each prompt."""

from __future__ import annotations

import time

from orchestrator.hook.blocks import fitting, room_in, worded
from orchestrator.hook.json_files import read
from orchestrator.hook.lines import all_exist, is_held, marked, marks
from orchestrator.hook.state import Given

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from orchestrator.hook.data_dir import DataDir
    from orchestrator.hook.lines import Trees
    from orchestrator.hook.snapshot_shape import Line, Occasion, Snapshot

    Told = tuple[str, list[Line]]  # A block of text, and the entries in it.

_NAMED_BESIDE = 10  # Withdrawn entries, in a block that replaces all earlier ones.
_LEAST_BYTES = 60  # For a heading and an entry.


class Teller:
    """Tells one conversation the entries of a snapshot, each at most once.

    `instructions` gives the marks of what the host's own files say. Without a host, it tells what a
    session of an installed one would get.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        state: Given,
        trees: Trees,
        host: str = "",
        instructions: Callable[..., set[str]] = lambda **_: set(),
    ) -> None:
        self._snapshot, self._state, self._trees, self._host = snapshot, state, trees, host
        self._instructions = instructions
        self._entries = self._for_host(snapshot.get("entries", []))
        tool_hosts = snapshot.get("tool_hosts", []) if snapshot.get("tool_calls") else []
        self._has_tool_hooks = host in tool_hosts if host else bool(tool_hosts)

    def unseen(self, reserved: int = 0, *, is_early: bool = True) -> Told:
        """All of memory for a conversation that has none of it; otherwise what has changed.

        Advice counts as a change only early on. `reserved` bytes are left free.
        """
        if "wording" not in self._snapshot:
            return "", []
        snapshot, values = self._snapshot, self._state.values
        withdrawn = self._withdrawn()
        named = [entry for entry in withdrawn if entry["text"]]
        # What has left cannot always be named: it was erased, it is too much, or the record is lost.
        is_too_much = snapshot.get("withdrawn_before", 0) > values.get("opened_at", float("inf"))
        has_unknown_past = values.pop("has_unknown_past", False) and snapshot.get("withdrawn")
        if has_unknown_past or is_too_much or len(named) < len(withdrawn):
            held = self._state.held()
            self._entries.sort(key=lambda entry: not is_held(entry, held))
            self._state.lose_context()
            told = self._opening([*snapshot.get("replacement", ()), *named[:_NAMED_BESIDE]], reserved)
        elif self._state.has_started:
            told = self._update(named, reserved, is_early=is_early)
        else:
            told = self._opening(named, reserved)
        self._note(told[1])
        return told

    def matching(self, data_dir: DataDir, prompt: str, reserved: int = 0) -> Told:
        """The few entries that clearly match a prompt and are new to the conversation."""
        if "wording" not in self._snapshot or room_in(self._snapshot, "matches") - reserved < _LEAST_BYTES:
            return "", []
        from orchestrator.hook.matching import MAX_MATCHES, matches

        held, notes = self._state.held(), self._snapshot.get("notes", {})
        found = [
            marked({**entry, "text": entry["text"] + notes.get(entry["ids"][0], "")})
            for entry in self._for_host(matches(data_dir.database_file, self._snapshot["id"], prompt, held))
        ]
        lacking = [entry for entry in found if not is_held(entry, held) and self._is_fresh(entry)]
        each_once = {entry["ids"][0]: entry for entry in lacking}  # A rule may stand in both memories.
        told = self._block("matches", list(each_once.values())[:MAX_MATCHES], reserved)
        self._note(told[1])
        return told

    def for_subagent(self) -> Told:
        """The rules and habits."""
        if "subagent" not in self._snapshot.get("wording", ()):
            return "", []
        said = self._instructions()
        rules = [entry for entry in self._entries if entry["group"] != "note" and not is_held(entry, said)]
        text, entries = self._block("subagent", rules)
        self._state.reminded.claim([*said, *(mark for entry in entries for mark in marks(entry))])
        return text, entries

    def _opening(self, withdrawn: list[Line], reserved: int) -> Told:
        if not (self._entries or withdrawn or self._snapshot.get("left_out")):
            return "", []
        self._state.hold(self._instructions())
        held = self._state.held()
        wanted = [*withdrawn, *(entry for entry in self._entries if not is_held(entry, held))]
        total = self._snapshot.get("left_out", 0) + len(wanted)
        self._state.mark_injection()
        # The clock may have been set back since that was written.
        self._state.values["opened_at"] = max(time.time(), self._snapshot.get("withdrawn_before", 0))
        self._state.values["considered"] = _versions(self._entries)
        if total == len(wanted) == len(self._fitting(wanted, room_in(self._snapshot, "whole") - reserved)):
            return worded(self._snapshot, "whole", wanted), wanted
        entries = self._fitting(wanted, room_in(self._snapshot, "partial", total) - reserved)
        return worded(self._snapshot, "partial", entries, total - len(entries)), entries

    def _update(self, withdrawn: list[Line], reserved: int, *, is_early: bool) -> Told:
        held, considered = self._state.held(), self._state.values.get("considered", {})
        successors, known = {entry.get("successor") for entry in withdrawn}, set(considered.values())

        def is_due(entry: Line) -> bool:
            # Without its successor beside it, a withdrawal would read as the end of the rule.
            if successors and not successors.isdisjoint(entry["ids"]):
                return True
            is_known = entry.get("version", "") in known
            if is_known and entry["group"] != "pinned":
                return False
            is_reworded = not is_known and any(map(considered.get, entry["ids"]))
            return (is_early or entry["group"] != "note") and (is_reworded or not is_held(entry, held))

        due = list(filter(is_due, self._entries))
        text, told = self._block("update", [*withdrawn, *due], reserved)
        # A new rule that has no room now comes with the next prompt.
        later = {id(entry) for entry in due if entry["group"] != "note"} - set(map(id, told))
        self._state.values["considered"] = _versions(
            [each for each in self._entries if id(each) not in later]
        )
        return text, told

    def _withdrawn(self) -> list[Line]:
        """The entries that the conversation holds and memory does not, unless the user's files say them."""
        held = self._state.held()
        withdrawn = [entry for entry in self._snapshot.get("withdrawn", ()) if is_held(entry, held)]
        # An exported block may be out of date, as in another worktree.
        said = self._instructions(with_exported=False) if withdrawn else set()
        if still_said := [entry for entry in withdrawn if is_held(entry, said)]:
            self._note(still_said)
        return [entry for entry in withdrawn if entry not in still_said]

    def _note(self, told: list[Line]) -> None:
        if gone := {mark for entry in told if entry["group"] == "withdrawn" for mark in marks(entry)}:
            self._state.drop(gone)
        if new := [mark for entry in told if entry["group"] != "withdrawn" for mark in marks(entry)]:
            self._state.hold(new)

    def _block(self, occasion: Occasion, wanted: list[Line], reserved: int = 0) -> Told:
        entries = self._fitting(wanted, room_in(self._snapshot, occasion) - reserved) if wanted else []
        return worded(self._snapshot, occasion, entries) if entries else "", entries

    def _fitting(self, wanted: list[Line], room: int) -> list[Line]:
        headings = self._snapshot["headings"]
        return fitting(wanted, headings, room, has_tool_hooks=self._has_tool_hooks, is_wanted=self._is_fresh)

    def _is_fresh(self, entry: Line) -> bool:
        return "paths" not in entry or all_exist(entry["paths"], self._trees)

    def _for_host(self, entries: list[Line]) -> list[Line]:
        """The entries without those from the host's own store, which reach it from there."""
        return [entry for entry in entries if entry.get("native") != self._host]


def _versions(entries: list[Line]) -> dict[str, str]:
    return {id_: entry.get("version", "") for entry in entries for id_ in entry["ids"]}


def opening_text(snapshot: Snapshot, trees: Trees) -> str:
    """What a session that starts now is told, before its host's own files are taken into account."""
    return Teller(snapshot, Given(), trees).unseen()[0]


def recap(data_dir: DataDir, snapshot: Snapshot, session_id: str) -> str:
    """The session's own record, after a compaction; at most a third of the room."""
    if "wording" not in snapshot:
        return ""
    plain: Snapshot = {**snapshot, "headings": {"note": ""}}
    saved = read(data_dir.recap(snapshot["id"], session_id)).get("lines", [])
    lines = [line | {"group": "note"} for line in saved]
    while lines and len(worded(plain, "recap", lines).encode()) > snapshot["max_bytes"] // 3:
        del lines[0]
    return worded(plain, "recap", lines) if lines else ""
