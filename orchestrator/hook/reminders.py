"""The entries that a tool call brings: by its files, its command, or an error in its output."""

from __future__ import annotations

from orchestrator.hook.json_files import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from orchestrator.hook.call import Call
    from orchestrator.hook.injection import Told
    from orchestrator.hook.lines import Trees
    from orchestrator.hook.snapshot_shape import Snapshot, Triggers
    from orchestrator.hook.state import Given

_MAX_BYTES = 3000  # For one call. What does not fit comes with the next call that brings it.
_SCANNED_CHARACTERS = 30_000  # At each end of an output. The hosts show the model no more than that.
_MAX_GAP = 200  # Between two pieces of a symptom.
_MAX_TRIES = 50  # For one symptom.


def for_call(snapshot: Snapshot, state: Given, call: Call, trees: Trees, host: str) -> Told:
    """What to tell the model with the call's result. Of parallel calls, only one brings an entry."""
    triggers = snapshot["triggers"]
    for_errors, for_others = _by_error(triggers, call), _by_path(triggers, call) | _by_command(triggers, call)
    if not for_errors and not for_others:
        return "", []
    from orchestrator.hook.blocks import fitting, room_in, worded
    from orchestrator.hook.lines import all_exist, is_held, marks

    entries: dict[int, Any] = {
        place: parse(snapshot["triggered"][place]) for place in for_errors | for_others
    }
    held = state.held()
    # A pitfall is told at its error even if the session has had it, so that has a mark of its own.
    claims = {place: f"error {entries[place]['ids'][0]}" for place in sorted(for_errors)}
    claims = {place: claim for place, claim in claims.items() if claim not in held}
    for place in sorted(for_others - set(claims)):
        if not is_held(entry := entries[place], held) and entry.get("native") != host:
            claims[place] = entry["ids"][0]
    wanted = [entries[place] for place in claims]
    room = min(_MAX_BYTES, room_in(snapshot, "reminder"))
    chosen = fitting(
        wanted, snapshot["headings"], room, is_wanted=lambda each: all_exist(each.get("paths", ()), trees)
    )
    claimed = {claims[place]: entries[place] for place in claims if entries[place] in chosen}
    won = state.reminded.claim([*claimed, *(mark for entry in chosen for mark in marks(entry))])
    told = [entry for claim, entry in claimed.items() if claim in won]
    return worded(snapshot, "reminder", told) if told else "", told


def _by_path(triggers: Triggers, call: Call) -> set[int]:
    all_paths = "\n".join(call.paths)
    near = (
        [(glob, place) for part, glob, place in triggers["paths"] if part in all_paths] if all_paths else []
    )
    if not near:
        return set()
    from orchestrator.hook.globs import matches

    return {place for glob, place in near if any(matches(glob, path) for path in call.paths)}


def _by_command(triggers: Triggers, call: Call) -> set[int]:
    if not triggers["commands"]:  # Then the command need not be split.
        return set()
    programs = {word.rpartition("/")[2] for each in call.commands for word in each.words}
    return {
        place
        for program, words, place in triggers["commands"]
        if program in programs and any(each.starts_with(words) for each in call.commands)
    }


def _by_error(triggers: Triggers, call: Call) -> set[int]:
    """A file's content is no error, whatever it quotes."""
    if not call.output or not triggers["errors"] or not (call.command or call.failed):
        return set()
    output = call.output
    if len(output) > 2 * _SCANNED_CHARACTERS:
        output = f"{output[:_SCANNED_CHARACTERS]}\0{output[-_SCANNED_CHARACTERS:]}"
    output = comparable(output)
    return {
        place for longest, pieces, place in triggers["errors"] if longest in output and _holds(output, pieces)
    }


def comparable(output: str) -> str:
    """An output or a symptom, without colours, case and the width of its spaces."""
    first, *coloured = output.split("\x1b[")
    plain = first + "".join(each.lstrip("0123456789;")[1:] for each in coloured)
    return " ".join(plain.casefold().split())


def _holds(output: str, pieces: list[str]) -> bool:
    """Whether the pieces stand in order, and close together."""
    start = -1
    for _ in range(_MAX_TRIES):
        if (start := output.find(pieces[0], start + 1)) < 0:
            break
        end = start + len(pieces[0])
        for piece in pieces[1:]:
            if (at := output.find(piece, end, end + _MAX_GAP + len(piece))) < 0:
                break
            end = at + len(piece)
        else:
            return True
    return False
