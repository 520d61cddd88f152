"""Telling whether two statements say the same, but for the way in which they are put.

Content words are too coarse for that: "before" and "after", `-d` and `-D`, and order all matter here.
So every word and sign counts, except a few that are known to change nothing.
"""

import re
import unicodedata
from functools import lru_cache

from orchestrator.text.clauses import clauses, contradicts, mark_negations
from orchestrator.text.content_words import count_shared, stem

NOT = "¬"
_FILLER_WORDS = """
a always an and any anymore are be do does doesn don ever is it must now our please s should that the this
use used uses using we you your
benutze benutzen bitte das dem den der die du ein eine einen immer ist jetzt mehr nutze nutzen stets und
verwende verwenden wir
больше всегда и использовать используем используй используйте мы надо никогда нужно пожалуйста теперь ты
"""
_FILLERS = frozenset(_FILLER_WORDS.split())
_UNSPACED_FILLERS = re.compile(
    "永[远遠]|[总總]是|始[终終]|一律|一定|必[须須]|我[们們]|使用|[绝絕絶][对對対]に?|[请請的了要用吧]"
    "|必ず|常に|使[うわっい]|で?ください|こと|です|ます|する|して|し|[はを]"
)
_FLAG = re.compile(r"(?<![\w-])(--?[A-Za-z][\w-]*)")
_HAN, _HIRAGANA, _KATAKANA = "\u3400-\u9fff\uf900-\ufaff", "\u3040-\u309f", "\u30a0-\u30ff"
_TOKEN = re.compile(
    rf"[{_HAN}]|[{_HIRAGANA}]+|[{_KATAKANA}]+|[^\W{_HAN}{_HIRAGANA}{_KATAKANA}]+"
    r"|\.(?=[A-Za-z0-9./])"  # As in `.env`.
    r"""|[^\w\s.,;:!'"`‘’“”„«»「」()。、–—-]"""
)


@lru_cache(maxsize=20_000)
def gist(text: str) -> tuple[str, ...]:
    """A text's stems, flags and signs in their order, with NOT for each negation and without filler."""
    found: list[str] = []
    for part in _FLAG.split(unicodedata.normalize("NFKC", text)):
        if _FLAG.fullmatch(part):
            found.append(part)
        else:
            plain = _UNSPACED_FILLERS.sub(" ", mark_negations(part.casefold(), NOT))
            found += [stem(token) for token in _TOKEN.findall(plain) if token not in _FILLERS]
    return tuple(found)


def restates(later: str, older: str) -> bool:
    """Whether the later text is a near-duplicate of the older, which it may go on from with new clauses."""
    whole, start = gist(later), gist(older)
    if not set(start) - {NOT} or whole[: len(start)] != start or contradicts(later, older):
        return False
    # "Never push" is not restated by "Never push on Fridays", which narrows it.
    return whole == start or _content(later)[: len(_content(older))] == _content(older) != []


def reverses(later: str, older: str) -> bool:
    """Whether the later text says each clause of the older, less or plus its negation, and nothing else."""
    opposite = {(words, not is_negated) for words, is_negated in _content(older)}
    return bool(opposite) and opposite == set(_content(later))


def is_about(later: str, older: str) -> bool:
    """Whether the later text shares two content words of the older, or its only one."""
    if own := count_shared(older, older):
        return count_shared(older, later) >= min(own, 2)
    words = set(gist(older)) - {NOT}  # "Use make" is all stop words.
    return bool(words) and words <= set(gist(later))


def _content(text: str) -> list[tuple[tuple[str, ...], bool]]:
    """What each clause is about, and whether it is negated."""
    return [
        (tuple(token for token in gist(clause.text) if token != NOT), clause.is_negated)
        for clause in clauses(text)
    ]
