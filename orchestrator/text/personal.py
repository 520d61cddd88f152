"""Telling, without a model, that a text is about one person or one machine.

It knows only the plainest forms. A miss is left to the model's mark and to the preview of `sync`.
"""

import os
import re

# They stay strings until they are needed, since most commands store no fact.
_IN_A_HOME = (
    r"(?<![\w./-])(?:file://|/mnt/[a-z]|/[a-z]|/var)?/(?:home|Users)/[\w.-]+"
    r"|\b[A-Za-z]:[\\/]+Users[\\/]"
    r"|(?<![\w/])(?:~|\$HOME)/\w"  # But not a tool's dotfile, which is in the same place for everyone.
)
_OWN_THING = "name|pronouns|e-?mail|phone|time ?zone|(?:native|first) language|laptop|machine|mac(?:book)?"
_CONDITION = "dyslexi[ac]|adhd|autis(?:m|tic)|colou?r.?blind|visually impaired|hard of hearing"
_ABOUT_ONESELF = (
    r"\b(?:call|address|refer to) (?:me|the user)\b(?!['’]s|-| (?:api|service|endpoint|model|table)\b)"
    r"|(?:^|[.,;:] )(?:I am|I['’]m|I live|the user (?:lives|speaks|goes by|is (?:an?|called|named|based)))\b"
    rf"|\bmy (?:own |work |personal )?(?:{_OWN_THING})\b"
    rf"|^the user['’]s (?:{_OWN_THING}) (?:is|are|has|runs)\b"  # Elsewhere, it may be a product's user.
    rf"|\b(?:I am|I['’]m|I have|my|user is|user has|user['’]s) (?:\w+[ -]){{0,2}}(?:{_CONDITION})"
    r"|\bon this (?:machine|laptop|computer)\b"
    r"|\b(?:nenne? mich|ich hei(?:ß|ss)e|ich bin|(?:зови|называй)(?:те)? меня|меня зовут)\b"
    r"|叫我|我叫|我的名字|私の名前|と呼んで"
)


def is_personal(text: str) -> bool:
    """Whether it names a place in someone's home folder, or says who the user is."""
    home = os.path.expanduser("~").rstrip("/")
    return bool(
        (home and f"{home}/" in text)
        or re.search(_IN_A_HOME, text)
        or re.search(_ABOUT_ONESELF, text, re.IGNORECASE)
    )
