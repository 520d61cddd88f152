"""Whether a session bears out the `when` that an agent gave a fact."""

import re
from fnmatch import fnmatchcase

from orchestrator.memory.traits import trigger_of
from orchestrator.text.content_words import content_words
from orchestrator.text.plain import fold, occurs
from orchestrator.transcripts.model import Turn

_PATH = re.compile(r"[^\s`'\"()<>,;:=@]+")
_MAX_WILDCARDS = 4


def borne_out(when: object, turns: list[Turn]) -> str | None:
    """The `when` in its plain form, if what was said or done names such a path, command or topic."""
    trigger = trigger_of(when)
    if trigger is None:
        return None
    text = "\n".join(turn.text for turn in turns if turn.role != "output")
    if trigger.about == "path":
        is_named = _names_a_path_like(trigger.value, text)
    elif trigger.about == "command":
        is_named = occurs(fold(trigger.value), fold(text))
    else:
        words = content_words(trigger.value)
        is_named = bool(words) and words <= content_words(text)
    return str(trigger) if is_named else None


def _names_a_path_like(glob: str, text: str) -> bool:
    """A glob is relative to the repository, whose folder may stand before it in the text."""
    pattern = glob.replace("**/", "*").replace("**", "*").rstrip("/")
    if pattern.startswith(("/", "~", "..")) or pattern.count("*") > _MAX_WILDCARDS:
        return False
    return any(fnmatchcase(f"/{path.rstrip('.')}/", f"*/{pattern}/*") for path in set(_PATH.findall(text)))
