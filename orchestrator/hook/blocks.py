"""A block of injected text: which entries get its room, and how it is worded."""

from __future__ import annotations

from orchestrator.hook.lines import sealed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from orchestrator.hook.snapshot_shape import Group, Line, Occasion, Snapshot

_SHARING_KINDS = ("pitfall", "decision")
_SHARE = 1 / 6  # Of the room, for each of these kinds, however many rules there are.


def worded(snapshot: Snapshot, occasion: Occasion, entries: list[Line], left_out: int = 0) -> str:
    """The text that gives a session these entries, each under the heading of its group."""
    wording = snapshot["wording"][occasion]
    count = f"{left_out}{wording['after_count']}" if wording["after_count"] else ""
    body = ""
    for group, heading in snapshot["headings"].items():
        if lines := [f"- {sealed(entry['text'])}\n" for entry in entries if entry["group"] == group]:
            body += heading + "".join(lines)
    return wording["opening"] + count + body + wording["closing"]


def room_in(snapshot: Snapshot, occasion: Occasion, left_out: int = 0) -> int:
    """The bytes that a block leaves for its entries and their headings."""
    return snapshot["max_bytes"] - len(worded(snapshot, occasion, [], left_out).encode())


def fitting(
    entries: list[Line],
    headings: dict[Group, str],
    room: int,
    *,
    has_tool_hooks: bool = False,
    is_wanted: Callable[[Line], bool] = bool,
) -> list[Line]:
    """The entries that get room, in their order. No wanted entry is left out while it would fit."""
    taken: set[int] = set()
    groups: set[Group] = set()

    def give(places: Iterable[int], share: int) -> None:
        nonlocal room
        share = min(room, share)
        for place in places:
            entry = entries[place]
            if len(entry["text"]) > share or place in taken:  # This is quick, and spares most the rest.
                continue
            heading = "" if entry["group"] in groups else headings[entry["group"]]
            size = len(f"{heading}- {entry['text']}\n".encode())
            if size <= share and is_wanted(entry):
                taken.add(place)
                groups.add(entry["group"])
                room, share = room - size, share - size

    first = [place for place, entry in enumerate(entries) if not (has_tool_hooks and entry.get("waits"))]
    give((place for place in first if entries[place]["group"] in ("withdrawn", "pinned")), room)
    share = int(room * _SHARE)
    for kind in _SHARING_KINDS:
        give((place for place in first if entries[place].get("share") == kind), share)
    give(first, room)
    if len(first) < len(entries):
        give(range(len(entries)), room)
    return [entries[place] for place in sorted(taken)]
