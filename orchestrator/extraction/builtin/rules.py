"""Finding the standing instructions that a user spelled out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from orchestrator.extraction.builtin import cues

MAX_MESSAGE_CHARACTERS = 3000  # Anything longer is mostly pasted.
MAX_RULE_CHARACTERS = 280
_MAX_TAG_WORDS = 1

_FENCED = re.compile(r"```.*?(?:```|\Z)", re.S)
_PASTED_LINE = re.compile(
    r"\s{4}|\t|\s*(?:[>$❯#|{<\"“]|//|/\*|\d+[:|→]|\[?(?:error|warn\w*|info|debug|hint)\b\]?:?)", re.I
)
_INTRODUCES_A_PASTE = re.compile(
    r"\b(?:says?|(?<!i )said|reads|wrote|output|logs?|error|translate|summari[sz]e|proofread"
    r"|rewrite|quote|text|docs?|readme|comment)\b[^.]{0,40}:(?:\s+|$)",
    re.I,
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\betc\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])"
    r"|\s+(?=(?:btw|by the way|anyway|oh and|and just so you know)\b)"
)
_BULLET = re.compile(r"\s*(?:[-*•]|\d[.)])\s+")
_FILLERS = re.compile(
    r"\(?(?:(?:also|and|but|so|oh|ok(?:ay)?|k|no+(?=[,.!])|nope|yes|yeah|btw|by the way|anyway|please|pls"
    r"|again|ugh|hey|wait|stop(?=[,.!])|thanks|great|good|actually|just so you know|just|fyi"
    r"|one more thing(?=[,:])|important|note(?=:)|seriously)\b[\s,:;!.—–-]+)*",
    re.I,
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|`[^`]*`")


def standing_rules(message: str) -> Iterator[tuple[str, str]]:
    """Each rule, and the words of the message that it was taken from."""
    if len(message) > MAX_MESSAGE_CHARACTERS:
        return
    lists_rules = False
    for line, following in pairwise([*_FENCED.sub("\n", message).split("\n"), ""]):
        if _PASTED_LINE.match(line):
            continue
        own_words, *pasted = _INTRODUCES_A_PASTE.split(line, maxsplit=1)
        bullet = _BULLET.match(line)
        sentences = _SENTENCE_END.split(own_words[bullet.end() if bullet else 0 :].strip())
        if pasted or line.rstrip().endswith(":") or (_BULLET.match(following) and not bullet):
            lead = sentences.pop()
            lists_rules = not pasted and not _is_ruled_out(lead) and (_is_lasting(lead) or _is_a_tag(lead))
        elif not bullet and line.strip():
            lists_rules = False
        is_listed = bullet and lists_rules and not any(map(_is_ruled_out, sentences))
        candidates = [" ".join(sentences)] if is_listed else _rules_among(sentences)
        for words in candidates:
            if 8 <= len(rule := _without_fillers(words).strip(" ,")) <= MAX_RULE_CHARACTERS:
                stop = "." if rule[-1].isascii() and rule[-1] not in ".!?" else ""
                yield rule[0].upper() + rule[1:] + stop, words
        if pasted:
            return


def _without_fillers(sentence: str) -> str:
    rest = _FILLERS.sub("", sentence, count=1)
    return rest.removesuffix(")") if sentence.startswith("(") else rest


def _plain(sentence: str) -> str:
    """Words in quotation marks are mentioned, not meant."""
    return _QUOTED.sub("x", _without_fillers(sentence)).replace("’", "'").lower()


def _is_ruled_out(sentence: str) -> bool:
    plain = _plain(sentence)
    if len(plain) > MAX_RULE_CHARACTERS or re.search(cues.RULES_OUT, plain):
        return True
    return bool(re.search(cues.CASTS_DOUBT, plain)) and not re.search(cues.DECLARES, plain)


def _is_lasting(sentence: str) -> bool:
    return bool(re.search(cues.LASTS, _plain(sentence)))


def _is_a_tag(sentence: str) -> bool:
    """Such as "No exceptions.", which says nothing by itself."""
    plain = _plain(sentence)
    rest, found = re.subn(cues.WIDENS, "", plain)
    is_bare = plain.isascii() and len(re.findall(r"\w+", rest)) <= _MAX_TAG_WORDS
    return bool(found) and is_bare


def _rules_among(sentences: list[str]) -> Iterator[str]:
    """A tag, or a sentence such as "That goes for every repo.", makes a rule of its neighbour."""
    is_free = [not _is_ruled_out(sentence) for sentence in sentences]
    for place, sentence in enumerate(sentences):
        if not is_free[place]:
            continue
        is_a_tag = _is_a_tag(sentence)
        if not (is_a_tag or _is_lasting(sentence)):
            continue
        taken = [place]
        if is_a_tag or re.search(cues.POINTS_BACK, _plain(sentence)):
            taken = [place - 1, place] if place else [0, 1] if is_a_tag and sentences[1:] else []
        if taken and all(is_free[each] for each in taken):
            for each in taken:
                is_free[each] = False
            yield " ".join(sentences[each] for each in taken)
