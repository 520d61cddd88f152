"""Stopping a call, or the end of a turn, that breaks a rule to which the user gave a check."""

from __future__ import annotations

from orchestrator.hook import globs, shell
from orchestrator.hook.json_files import key

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from orchestrator.hook.call import Call
    from orchestrator.hook.check_shape import Check
    from orchestrator.hook.journal import Marks
    from orchestrator.hook.programs import Simple

DENIAL_OPENING = "Afterword stopped this call, so none of it ran."  # Readers know a denial by it.
_EDITED, _RAN, _FAILED, _STOPPED, _SENT_BACK = "edited", "ran", "failed", "stopped", "sent back"
_ONCE = "Follow the rule. Repeat this very call only if the user has asked for just that; it then passes."
_ALWAYS = "It is always denied. Follow the rule, and do not work around it. If you cannot, tell the user."


class Guard:
    """The checks over one session. It owns the marks, which hold hashes and never a command."""

    def __init__(self, checks: Sequence[Check], marks: Marks) -> None:
        self._checks, self._marks = checks, marks
        self._awaited = list(dict.fromkeys(each for check in checks for each in check["after"]))
        self.stopped_by: list[str] = []  # The ids of the rules behind the last denial or send-back.

    def begin_turn(self) -> None:
        """Call it when the user has sent a prompt. Only what has run since the last edit stays known."""
        if marks := self._marks.read():
            self._marks.replace([f"{outcome} {command}" for command, outcome in _outcomes(marks).items()])

    def before(self, call: Call) -> str:
        """The reason to deny a call, or nothing."""
        broken = self._broken_by(call)
        identity = call.identity or "\0".join(call.paths)
        marks = {check["id"]: f"{_STOPPED} {key(check['id'] + identity)}" for check, _ in broken}
        first = self._marks.claim([marks[check["id"]] for check, _ in broken if not check["block"]])
        broken = [(check, why) for check, why in broken if check["block"] or marks[check["id"]] in first]
        closing = _ALWAYS if any(check["block"] for check, _ in broken) else _ONCE
        return self._told(DENIAL_OPENING, broken, closing)

    def after(self, call: Call) -> None:
        """Note an edit, or a command that a check waits for."""
        if not self._awaited:
            return
        # A patch that the shell applies may be followed by commands, and it is those that can fail.
        has_edited = call.kind == "edit" and call.paths and (call.command or not call.failed)
        if has_edited and self._marks.read()[-1:] != [_EDITED]:
            self._marks.add(_EDITED)
        if ran := [each for each in self._awaited if _indexes(call.commands, each)]:
            outcome = _FAILED if _has_visibly_failed(call) else _RAN
            if outcome == _FAILED:  # In `lint && push`, that need not undo a lint which had passed.
                known = _outcomes(self._marks.read())
                ran = [each for each in ran if not (key(each) in known and _is_followed(each, call.commands))]
            self._marks.add(*(f"{outcome} {key(each)}" for each in ran))

    def finish(self) -> str:
        """The reason to send the agent back at the end of a turn, or nothing. It is given once a turn."""
        waiting = [check for check in self._checks if check["finish"]]
        broken = []
        if waiting and _EDITED in self._marks.read():
            broken = [(check, why) for check in waiting if (why := self._lacking(check["after"]))]
        if broken and not self._marks.claim([_SENT_BACK]):
            broken = []
        closing = "Run it now. If you cannot, or the user has asked you not to, say so and stop."
        return self._told("Afterword sent you back, since this turn edited files.", broken, closing)

    def _broken_by(self, call: Call) -> list[tuple[Check, str]]:
        edited = call.paths if call.kind == "edit" else []
        found = [
            (check, _against_edit(check, edited) or self._against_command(check, call))
            for check in self._checks
        ]
        return [(check, why) for check, why in found if why]

    def _against_command(self, check: Check, call: Call) -> str:
        for wanted in check["command"]:
            commands = call.commands
            matches = [commands[index] for index in _indexes(commands, wanted)]
            matches = [each for each in matches if not any(map(each.has_argument, check["unless"]))]
            if not matches:
                continue
            if not check["after"]:
                unless = " or ".join(f"`{each}`" for each in check["unless"])
                return f"The call runs `{wanted}`{f' without {unless}' if unless else ''}."
            unchained = [each for each in check["after"] if not _leads(each, matches, commands)]
            if why := self._lacking(unchained):
                return f"{why} It must succeed before `{wanted}`."
        return ""

    def _lacking(self, awaited: list[str]) -> str:
        """Which of these commands have not succeeded since the last edit, in words."""
        outcomes = _outcomes(self._marks.read())
        return " ".join(
            f"`{each}` {'ran in a call that failed' if outcome else 'has not run since the last edit'}."
            for each in awaited
            if (outcome := outcomes.get(key(each))) != _RAN
        )

    def _told(self, opening: str, broken: list[tuple[Check, str]], closing: str) -> str:
        self.stopped_by = [check["id"] for check, _ in broken]
        if not broken:
            return ""
        from orchestrator.hook.lines import sealed

        lines = "".join(f"The user's rule: {check['rule']}\n{why}\n" for check, why in broken)
        return f"<afterword-memory>\n{opening}\n{sealed(lines)}{closing}\n</afterword-memory>"


def _against_edit(check: Check, paths: list[str]) -> str:
    glob = next((each for each in check["edit"] if any(globs.matches(each, path) for path in paths)), None)
    return f"The call changes a file that matches `{glob}`." if glob else ""


def _indexes(commands: list[Simple], wanted: str) -> list[int]:
    words = shell.words(wanted)
    return [index for index, each in enumerate(commands) if each.starts_with(words)]


def _leads(awaited: str, matches: list[Simple], commands: list[Simple]) -> bool:
    """Whether a command stands before each of the matches in an `&&` list."""
    indexes = _indexes(commands, awaited)
    return all(any(index in span for span in each.follows for index in indexes) for each in matches)


def _is_followed(awaited: str, commands: list[Simple]) -> bool:
    """Whether another command comes after it in an `&&` list."""
    return any(_leads(awaited, [each], commands) for each in commands)


def _outcomes(marks: list[str]) -> dict[str, str]:
    """How each awaited command last ended since the last edit, by its hash."""
    outcomes: dict[str, str] = {}
    for mark in marks:
        what, _, command = mark.partition(" ")
        if what == _EDITED:
            outcomes.clear()
        elif what in (_RAN, _FAILED):
            outcomes[command] = what
    return outcomes


def _has_visibly_failed(call: Call) -> bool:
    if call.failed:
        return True
    from orchestrator.text import error_lines  # Few calls need it.

    if call.failed is None:
        return error_lines.has_error_line(call.output)
    return error_lines.hides_a_failure(call.command, call.output)
