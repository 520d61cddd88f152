"""The few forms in which a sentence lays down a rule, and the words that take that back.

They are patterns for lower-case text, left uncompiled since most runs never use them. In real sessions,
looser forms match tasks and descriptions far more often than rules, so add none without `make eval`.
"""


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


def _one_of(phrases: str) -> str:
    """Whole words or phrases, from a list with commas."""
    return rf"\b{_any(*(phrase.strip() for phrase in phrases.split(',')))}\b"


_NO_ORDER = _one_of(r"""
    a, an, the, on, in, at, to, and, or, true, false, null, mind, been, seen, heard, had, got, thought, knew,
    saw, did, made, have, need, want, get, see, know, seem, hit, end, forget, happen, again, good, nice
""")
_VERB = rf"(?!{_NO_ORDER})[a-z-]{{2,}}(?<!ed)(?<!ing)(?<![^s]s)\b"
_NOT = r"(?:don'?t|do not)"
_FROM_NOW_ON = _one_of(r"""
    from now on, vanaf nu, a partir de a(?:hora|gora), d'ora in poi, ab sofort, dorénavant, désormais, впредь
""")

LASTS = _any(
    rf"^(?:always|never(?: ever)?|{_NOT} ever) {_VERB}",
    rf"^(?:{_FROM_NOW_ON}|going forward)\W+\S+ \w| from now on\W*$",
    rf"^{_NOT} {_VERB}.* (?:unless i (?:ask|say|tell)|without asking)\b",
    rf"^whenever you {_VERB} (?:an?|any) ",
    rf"^in this (?:repo|repository|project|codebase),? (?:we|always|never) {_VERB}",
    r"^we (?:always|never|only) use\b",
    "^(?:以後|以后|今後|今后|從現在|从现在|永遠不要|永远不要|これからは|앞으로)",
)

RULES_OUT = _any(
    r"[?？]|[吗嗎か]\W*$|^(?:why|what|how|is|are|does|should|can|could|would|will)\b",
    # It holds for a while, is a step of the task, or is only thought of.
    r"\b(?:for|in|on|during) this (?!repo|project|codebase)",
    _one_of("for now, right now, this time, today, yet, until, then, maybe, might, i think, i guess"),
    # It is about the program that is being written.
    r"^(?:from now on|going forward)\W+(?:it|the(?: \w+){1,3}) (?:should|must|will|is)\b",
    # What it is about was said somewhere else.
    r"^(?:from now on\W+|going forward\W+)?(?:\S+ ){1,2}(?:it|that|this|them|those|these|so)\b(?<!^in this)",
)
