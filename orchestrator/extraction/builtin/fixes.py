"""Finding commands that failed and then worked with a changed flag, variable or runner."""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from orchestrator.text.redaction import REDACTED
from orchestrator.transcripts.model import Turn

_TURNS_TO_RECOVER = 12
_MAX_COMMAND_CHARACTERS = 160
# These fail because of what they were pointed at, which teaches nothing.
_LOOK_UPS = {
    *("ls", "cat", "grep", "rg", "find", "cd", "echo", "head", "tail", "sed", "awk", "wc", "which", "test"),
    *("diff", "stat", "mkdir", "rm", "cp", "mv", "curl", "wget", "kill", "pkill", "sleep", "ps", "lsof"),
    "git",
}
_RUNNER = re.compile(
    r"(?:uv|poetry|pipenv|pdm|hatch|pixi) run |(?:bundle|pnpm|yarn|npm) exec |python[\d.]* -m "
    r"|npx |bunx |uvx |xvfb-run |\S*venv/bin/(?:python[\d.]* -m )?|\./node_modules/\.bin/"
)
_CD = re.compile(r"^cd \S+ && ")
_SAME_JOB = (
    {"python", "python3"},
    {"pip", "pip3"},
    {"npm", "pnpm", "yarn", "bun"},
    {"gradle", "./gradlew"},
    {"mvn", "./mvnw"},
)
# With these a command does less, or hides its failure.
_EVASIONS = re.compile(
    r"--?(?:h|help|version|dry-run|force|no-verify|insecure|k"
    r"|ignore.*|skip.*|deselect.*|exclude.*|passWithNoTests)$"
)


def fixed_commands(turns: list[Turn]) -> Iterator[dict[str, object]]:
    for index, turn in enumerate(turns[:-1]):
        if (
            _is_plain_command(turn)
            and turns[index + 1].failed
            and (fix := _fix(turn, turns[index + 2 :][:_TURNS_TO_RECOVER]))
        ):
            lines = [line.strip() for line in turns[index + 1].text.split("\n") if line.strip()]
            yield {
                "kind": "pitfall",
                "text": f"`{_CD.sub('', turn.text)}` fails here; `{_CD.sub('', fix.text)}` works.",
                "quotes": sorted([fix.text, turn.text], key=lambda quote: len(quote) < 12),
                "symptom": next(
                    (line for line in reversed(lines) if re.search("error|not found", line, re.I)), lines[-1]
                ),
            }


def _is_plain_command(turn: Turn) -> bool:
    is_short_shell = (
        turn.role == "command" and turn.action == "shell" and len(turn.text) <= _MAX_COMMAND_CHARACTERS
    )
    return is_short_shell and not re.search(r"[\n`|;]", turn.text) and REDACTED not in turn.text


def _fix(failed: Turn, later: list[Turn]) -> Turn | None:
    for turn, result in pairwise(later):
        if turn.role != "command":
            continue
        worked = result.role == "output" and not result.failed
        if worked and _is_plain_command(turn) and _is_variation(failed.text, turn.text):
            return turn
        # After an edit or an install, the change to the command may not be what helped.
        if turn.action == "edit" or (worked and turn.text.split()[0] not in _LOOK_UPS):
            return None
    return None


def _parts(command: str) -> tuple[list[str], set[str]]:
    """What a command does, and how: its plain words, and its flags, variables and runner."""
    place, _, command = command.rpartition("&& ")
    variables = re.match(r"(?:[A-Za-z_]\w*=\S* +)*", command)
    rest = command[variables.end() if variables else 0 :]
    runner = _RUNNER.match(rest)
    try:
        words = shlex.split(rest[runner.end() if runner else 0 :])
    except ValueError:
        return [], set()
    manner = {*(variables[0].split() if variables else ()), runner[0] if runner else ""}
    plain = [word for word in words if not word.startswith("-") and word != "2>&1"]
    return [*plain, place] if plain else [], manner | {word for word in words if word.startswith("-")}


def _is_variation(failed: str, worked: str) -> bool:
    (old_words, old_manner), (words, manner) = _parts(failed), _parts(worked)
    if not words or not old_words or words[0] in _LOOK_UPS or words[1:] != old_words[1:]:
        return False
    if any(_EVASIONS.match(flag) for flag in manner - old_manner):
        return False
    if words[0] == old_words[0]:
        return manner != old_manner
    return any({words[0], old_words[0]} <= programs for programs in _SAME_JOB)
