"""Choosing what a conversation is told at its start and with each prompt."""

from __future__ import annotations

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
        instructions: Callable[[], set[str]] = set,
    ) -> None:
        self._snapshot, self._state, self._trees, self._host = snapshot, state, trees, host
        self._instructions = instructions
        self._entries = self._for_host(snapshot.get("entries", []))
        # One changes when its entry gains standing, as when it is pinned.
        self._claims = [entry["group"][0] + entry["ids"][0] for entry in self._entries]
        tool_hosts = snapshot.get("tool_hosts", []) if snapshot.get("tool_calls") else []
        self._has_tool_hooks = host in tool_hosts if host else bool(tool_hosts)

    def unseen(self, reserved: int = 0, *, is_early: bool = True) -> Told:
        """All of memory for a conversation that has none of it; otherwise what has changed.

        Advice counts as a change only early on. `reserved` bytes are left free.
        """
        if "wording" not in self._snapshot:
            return "", []
        withdrawn = self._withdrawn()
        if erased := [entry for entry in withdrawn if entry.get("is_erased")]:
            self._state.lose_context()  # It cannot be named, so all that still holds is given again.
        if self._state.has_started:
            told = self._update(withdrawn, reserved, is_early=is_early)
        else:
            told = self._opening([entry for entry in withdrawn if entry not in erased[1:]], reserved)
        self._note(told[1])
        if self._state.has_started:
            self._state.values["considered"] = self._claims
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
        told = self._block("matches", lacking[:MAX_MATCHES], reserved)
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
        if total == len(wanted) == len(self._fitting(wanted, room_in(self._snapshot, "whole") - reserved)):
            return worded(self._snapshot, "whole", wanted), wanted
        entries = self._fitting(wanted, room_in(self._snapshot, "partial", total) - reserved)
        return worded(self._snapshot, "partial", entries, total - len(entries)), entries

    def _update(self, withdrawn: list[Line], reserved: int, *, is_early: bool) -> Told:
        held, considered = self._state.held(), set(self._state.values.get("considered", ()))
        successors = {entry.get("successor") for entry in withdrawn}
        due = [
            entry
            for entry, claim in zip(self._entries, self._claims, strict=True)
            if (claim not in considered and (is_early or entry["group"] != "note"))
            or (successors and not successors.isdisjoint(entry["ids"]))
        ]
        new = [entry for entry in due if not is_held(entry, held)]
        return self._block("update", [*withdrawn, *new], reserved)

    def _withdrawn(self) -> list[Line]:
        """The entries that the conversation holds and memory does not, unless the host's files say them."""
        held = self._state.held()
        withdrawn = [entry for entry in self._snapshot.get("withdrawn", ()) if is_held(entry, held)]
        said = self._instructions() if withdrawn else set()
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
