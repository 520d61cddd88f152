"""The form of a fact's `when`: `path:GLOB`, `command:WORDS` or `topic:WORDS`."""

import re
from typing import Literal, NamedTuple, cast

from orchestrator.text.plain import one_line

About = Literal["path", "command", "topic"]
_FORM = re.compile(r"(path|command|topic) ?: ?`?([^`]{1,100})`?", re.I)


class Trigger(NamedTuple):
    about: About
    value: str

    def __str__(self) -> str:
        return f"{self.about}:{self.value}"


def parse(when: object) -> Trigger | None:
    """None for anything that is not of that form, or that has no word and so would match everything."""
    match = _FORM.fullmatch(one_line(when)) if isinstance(when, str) else None
    if not match or not any(character.isalnum() for character in match[2]):
        return None
    return Trigger(cast(About, match[1].lower()), match[2].strip())
