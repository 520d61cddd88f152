"""Which flags make a check: one that can match, and cannot match everything."""

import os

from orchestrator.errors import UsageError
from orchestrator.hook import globs, shell
from orchestrator.hook.check_shape import Flags
from orchestrator.text import triggers
from orchestrator.text.plain import clean
from orchestrator.text.redaction import redact

NONE = Flags(command=[], unless=[], after=[], edit=[], finish=False, block=False)
_MAX_CHARACTERS = 200


def validated(given: Flags, project_root: str) -> Flags:
    """The flags in their plain form, or an error that says what is wrong with them."""
    _require_one_kind(given)
    flags = given.copy()
    flags["command"] = [_plain("command", each) for each in given["command"]]
    flags["unless"] = [_plain("unless", each) for each in given["unless"]]
    flags["after"] = [_plain("after", each) for each in given["after"]]
    flags["edit"] = [_glob(_plain("edit", each), project_root) for each in given["edit"]]
    for name in ("command", "after"):
        for value in flags[name]:
            _require_a_command(name, value)
    for command in flags["command"]:
        if own := next((each for each in flags["unless"] if each in shell.words(command)), None):
            raise UsageError(f"--unless={own} is one of the words of --command, so nothing would be stopped.")
        if awaited := next((each for each in flags["after"] if shell.runs(each, command)), None):
            raise UsageError(f"--command {command!r} would stop {awaited!r} too. Give it more words.")
    return flags


def suggested(when: str | None) -> Flags | None:
    """The check that a rule's `when` points to."""
    if (trigger := triggers.parse(when)) is None or trigger.about == "topic":
        return None
    flags = NONE.copy()
    flags["command" if trigger.about == "command" else "edit"] = [trigger.value]
    try:
        return validated(flags, "")
    except UsageError:
        return None


def _require_one_kind(flags: Flags) -> None:
    if [bool(flags["command"]), bool(flags["edit"]), flags["finish"]].count(True) != 1:
        raise UsageError("Say what to stop with one of --command, --edit and --finish.")
    if flags["unless"] and not flags["command"]:
        raise UsageError("--unless names an argument of a command, so it needs --command.")
    if flags["after"] and flags["edit"]:
        raise UsageError("--after goes with --command or --finish, and not with --edit.")
    if flags["finish"] and not flags["after"]:
        raise UsageError('--finish needs the command that must have run, as in --after "make test".')
    if flags["finish"] and flags["block"]:
        raise UsageError("--finish sends the agent back only once, so it takes no --block.")


def _plain(name: str, value: str) -> str:
    if not (value := value.strip()):
        raise UsageError(f"--{name} is empty.")
    if len(value) > _MAX_CHARACTERS or "\n" in value or clean(value) != value:
        raise UsageError(f"--{name} takes one line of at most {_MAX_CHARACTERS} visible characters.")
    if redact(value) != value:
        raise UsageError(f"--{name} seems to hold a secret, which would be stored. Leave that out.")
    return value


def _require_a_command(name: str, value: str) -> None:
    words = shell.words(value)
    if any("*" in word for word in words):
        raise UsageError(
            f"--{name} takes a command's first words, not a pattern. Whatever follows them fits."
        )
    if not shell.runs(value, value) or words[0].startswith("-") or not any(map(str.isalnum, words[0])):
        raise UsageError(
            f'--{name} {value!r} is not the start of one plain command, such as "git push". '
            "For several commands, repeat the flag."
        )


def _glob(value: str, project_root: str) -> str:
    """Relative to the project."""
    glob = os.path.expanduser(value)
    if glob.startswith(f"{project_root}/") and project_root:
        glob = f".{glob.removeprefix(project_root)}"
    elif glob.startswith("/") or ".." in glob.split("/"):
        raise UsageError(f'--edit {value!r} is not in the project. Start at its root, as in "dist/**".')
    if glob.startswith("!") or not globs.is_selective(glob):
        raise UsageError(f'--edit {value!r} would match any file. Spell out a name, as in "dist/**".')
    return glob
