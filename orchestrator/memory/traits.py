"""A fact's traits: which `when` it may have, and how a change is put into words."""

from orchestrator.errors import UsageError
from orchestrator.hook import shell
from orchestrator.hook.globs import is_selective
from orchestrator.text import triggers
from orchestrator.text.plain import shorten
from orchestrator.text.redaction import redact
from orchestrator.text.triggers import Trigger

_FORMS = """Use one of these, with at most 100 characters after the colon:
  path:GLOB      files of the project, with part of a name spelled out: "path:src/**/*.py"
  command:WORDS  the start of a shell command: "command:gh pr create"
  topic:WORDS    words of a prompt: "topic:database migrations\""""


def trigger_of(when: object) -> Trigger | None:
    """None for a `when` that has none of the forms, could match everything, or holds a secret."""
    trigger = triggers.parse(when)
    if trigger is None or redact(trigger.value) != trigger.value:
        return None
    if trigger.about == "command" and not shell.words(trigger.value):  # A list or a pipeline never matches.
        return None
    return trigger if trigger.about != "path" or is_selective(trigger.value) else None


def checked_when(when: str, project_root: str) -> str:
    """A `when` that the user gave, in its plain form. A full path into the project becomes one inside it."""
    trigger = triggers.parse(when)
    if trigger and trigger.about == "path" and trigger.value.startswith(f"{project_root}/"):
        trigger = trigger._replace(value=trigger.value.removeprefix(project_root))
    if not (trigger := trigger_of(str(trigger))):
        given = shorten(redact(when), 120)
        raise UsageError(f"--when {given!r} cannot be used. Nothing was changed. {_FORMS}")
    return str(trigger)


def in_words(name: str, value: object) -> str:
    """What has become of a fact whose trait got this value."""
    match name:
        case "applies_when":
            return f"applies when {value}" if value else "applies always"
        case "kind":
            return {"preference": "made a rule", "ask": "an ask again"}.get(str(value), f"a {value} again")
        case "text":
            return "respelled"
    return name if value else f"no longer {name}"
