"""Finding commands that failed, and then worked with another runner or variable, or without a flag.

A pitfall names the command without its arguments, so the same fix is the same fact each time.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from orchestrator.store.facts import MIN_QUOTE_CHARACTERS
from orchestrator.text.redaction import REDACTED
from orchestrator.transcripts import calls
from orchestrator.transcripts.clipping import CUT
from orchestrator.transcripts.model import Turn

_TURNS_TO_RECOVER = 12
_MAX_COMMAND_CHARACTERS = 160
_LAUNCH = re.compile(
    r"(?P<variables>(?:[A-Za-z_]\w*=[^\s'\"]* +)*)"
    r"(?P<runner>(?:uv|poetry|pipenv|pdm|hatch|pixi) run |(?:bundle|pnpm|yarn|npm) exec |python[\d.]* -m "
    r"|npx |bunx |uvx |xvfb-run |\S*venv/bin/(?:python[\d.]* -m )?|\./node_modules/\.bin/)?"
    r"(?P<rest>[\w./].*)"
)
# How many words after the program still name the command.
_SUBCOMMANDS = {"gh": 2} | dict.fromkeys(("git", "go", "cargo", "docker", "make", "npm", "pnpm", "yarn"), 1)
_SAME_JOB = (
    {"python", "python3"},
    {"pip", "pip3"},
    {"npm", "pnpm", "yarn", "bun"},
    {"gradle", "./gradlew"},
    {"mvn", "./mvnw"},
)
# With these a command does less, or hides its failure.
_EVASION = re.compile(
    r"-[hk]$|--(?:help|version|dry-run)$|.*(?:force|verify|insecure|ignore|skip|exclude)", re.I
)
_REFUSAL = r"(?i:unknown|unrecognized|unexpected|invalid|illegal|no such) (?:flag|option|argument)s?\W+"


@dataclass(frozen=True)
class _Command:
    place: str  # A leading `cd`.
    variables: tuple[str, ...]
    runner: str
    words: tuple[str, ...]  # The program, and what follows it.

    @property
    def flags(self) -> set[str]:
        return {word.partition("=")[0] for word in self.words if word.startswith("-")}

    @property
    def target(self) -> list[str]:
        return [self.place, *(word for word in self.words[1:] if not word.startswith("-"))]

    @property
    def name(self) -> str:
        program, *rest = self.words
        subcommands = takewhile(re.compile(r"\w[\w:-]*").fullmatch, rest[: _SUBCOMMANDS.get(program, 0)])
        return " ".join([program, *subcommands])

    @property
    def launch(self) -> str:
        return " ".join([*self.variables, self.runner + self.name])


def fixed_commands(turns: list[Turn]) -> Iterator[dict[str, object]]:
    for index, (call, result) in enumerate(pairwise(turns)):
        if result.failed and (failed := _parse(call)):
            retry = _next_success(turns[index + 2 : index + 2 + _TURNS_TO_RECOVER], failed)
            if retry and (worked := _parse(retry)) and (lesson := _lesson(failed, worked, result.text)):
                quotes = sorted([retry.text, call.text], key=lambda quote: len(quote) < MIN_QUOTE_CHARACTERS)
                yield {"kind": "pitfall", "text": lesson[0], "quotes": quotes, "symptom": lesson[1]}


def _parse(turn: Turn) -> _Command | None:
    """The parts of one short shell command that is shown whole."""
    if turn.role != "command" or turn.action != "shell" or len(turn.text) > _MAX_COMMAND_CHARACTERS:
        return None
    start = calls.start_of_work(turn)
    text = turn.text[start:].removesuffix(" 2>&1")
    if re.search(r"[\n`|;&]", text) or REDACTED in text or CUT.strip() in text:
        return None
    if not (parts := _LAUNCH.fullmatch(text)):
        return None
    try:
        words = tuple(shlex.split(parts["rest"]))
    except ValueError:
        return None
    return _Command(turn.text[:start], tuple(parts["variables"].split()), parts["runner"] or "", words)


def _next_success(later: list[Turn], failed: _Command) -> Turn | None:
    """The retry that worked. After an edit or an install, the change to it may not be what helped."""
    for turn, result in pairwise(later):
        if turn.role == "user":
            return None
        if turn.role != "command" or result.failed:
            continue
        if (command := _parse(turn)) and _is_retry(failed, command):
            return turn if result.role == "output" else None
        if not calls.only_looks(turn):
            return None
    return None


def _is_retry(failed: _Command, later: _Command) -> bool:
    programs = {failed.words[0], later.words[0]}
    return failed.target == later.target and (len(programs) == 1 or any(programs <= job for job in _SAME_JOB))


def _lesson(failed: _Command, worked: _Command, error: str) -> tuple[str, str | None] | None:
    """The text of the pitfall and its symptom, if the change explains the success."""
    new_variables = set(worked.variables) - set(failed.variables)
    if any(map(_EVASION.match, (worked.flags - failed.flags) | new_variables)):
        return None
    # Most flags change what a command is asked to do, so only one that the error names is to blame.
    for flag in sorted(failed.flags - worked.flags):
        if refusal := re.search(rf"{_REFUSAL}{re.escape(flag.lstrip('-'))}(?![\w-])", error):
            return f"`{failed.name}` does not take `{flag}` here.", refusal[0]
    if not new_variables and (failed.runner, failed.name) == (worked.runner, worked.name):
        return None
    lines = [line.strip() for line in error.replace(CUT.strip(), "\n").split("\n")]
    symptom = next(
        (line for line in reversed(lines) if re.search("error|exception|not found", line, re.I)), None
    )
    return f"`{failed.launch}` fails here; `{worked.launch}` works.", symptom
