"""Reading the snapshots that `recall/` has written."""

from __future__ import annotations

from orchestrator.hook.json_files import parse, read_bytes, stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.data_dir import DataDir
    from orchestrator.hook.snapshot_shape import Snapshot, Wording


def read_snapshot(file: str) -> Snapshot:
    first_line, *other_lines = read_bytes(file).split(b"\n")
    content = parse(first_line)
    if content and other_lines:
        content["triggered"] = other_lines
    if frames := content.pop("frames", None):
        content["wording"] = {occasion: _wording_of_0_1(frame) for occasion, frame in frames.items()}
        content["per_prompt"] = False  # The database may not have been converted yet.
    if "wording" in content and "headings" not in content:  # It is from before entries had groups.
        content["headings"] = dict.fromkeys(("pinned", "rule", "general", "habit", "note"), "")
        content["entries"] = [entry | {"group": "note"} for entry in content["entries"]]
    return content  # type: ignore[return-value]


def _wording_of_0_1(frame: str) -> Wording:
    """Split the one text that version 0.1 stored, in which control characters marked the places."""
    before_entries, _, closing = frame.partition("\0")
    opening, _, after_count = before_entries.partition("\1")
    return {"opening": opening, "after_count": after_count, "closing": closing}


def _general(file: str, root: str) -> Snapshot:
    """Global memory's snapshot, with the settings that hold for a project."""
    general = read_snapshot(file)
    for folder, own in general.get("folders", ()):  # The deepest comes last.
        if f"{root}/".startswith(folder.rstrip("/") + "/"):
            general = {**general, **own} if isinstance(own, dict) else {**general, "enabled": own}
    return general


def every_n_turns(data_dir: DataDir, root: str) -> int:
    return _general(data_dir.general, root).get("every_n_turns", 10)


def load(data_dir: DataDir, root: str) -> Snapshot:
    """The project's snapshot, or else global memory's. Where recall is off, only its notices."""
    return _load(data_dir.recall(root), data_dir.general, root)


def load_for_tools(data_dir: DataDir, root: str) -> Snapshot:
    return _load(data_dir.for_tools(data_dir.recall(root)), data_dir.for_tools(data_dir.general), root)


def _load(own_file: str, general_file: str, root: str) -> Snapshot:
    snapshot = read_snapshot(own_file)
    if snapshot.get("root") != root:
        snapshot = _general(general_file, root)
    if not snapshot or snapshot.get("enabled"):
        return snapshot
    return {
        "stuck": snapshot.get("stuck"),
        "changed": snapshot.get("changed"),
        "settings_stamp": snapshot.get("settings_stamp"),
    }


def unseen_edits(data_dir: DataDir, snapshot: Snapshot) -> str:
    """Empty, unless the user has saved their settings or a page of memory since the snapshot was built.

    Then it differs for each such save.
    """
    settings = stamp(data_dir.settings_file)
    pages = data_dir.stamps(snapshot["id"]) if "id" in snapshot else None
    is_current = not snapshot or (snapshot.get("settings_stamp"), snapshot.get("stamps")) == (settings, pages)
    return "" if is_current else repr((settings, pages))
