"""Splitting a statement into clauses, and telling whether one says the opposite of another."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from orchestrator.text.content_words import content_words

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_CLAUSE_END = re.compile(
    r"[,;:](?:\s+|$)|(?<=\w)(?:\.\.+|…) ?(?=\w)|[()，；：、—]| [–-] "
    r"|\s+(?:but|because|since|so|then|aber|sondern|weil|но|а|потому что)\s+"
    r"|\s+(?=(?:and|und|и) (?:never|not|don['’]?t|do not|always|if|whether"
    r"|nie|nicht|immer|не|никогда|всегда)\b)"
    r"|\s+(?=(?:instead of|rather than|statt|anstatt|вместо)\s)|(?<=ではなく)|(?=而不是)",
    re.I,
)
# "Never without asking" has two, which cancel. Russian says one negation with two words.
# A part of a name, as in `--skip-checks`, is none.
_NEGATION = re.compile(
    r"(?<![\w-])(?:никогда(?![^,.;:!?]*\bне\b)|no longer|never|not|no|none|cannot|dont|without|unless"
    r"|avoid|stop|skip|forbidden|banned|(?<!\ba )little|rarely|seldom|hardly"
    r"|instead of|rather than|nie(?:mals)?|nichts?|kein\w*|ohne|vermeide\w*|(?:an)?statt|verboten"
    r"|не|нет|нельзя|без|вместо|избегай\w*|запрещ\w+)(?![\w-])|n['’]t\b"
    r"|不(?!同|断|斷|过|過)|(?<![特区區分类類级級识識])[别別](?![のにな])|勿|禁止|[严嚴]禁|[无無][需须須]|[没沒]有?|避免"
    r"|ない|ません|ずに|なく|だめ|ダメ|やめ|(?<=[るうくすむ])な(?=[。！!]|$)",
    re.I,
)
# These hold a negation, and mean "do", "also" or "at least", or only answer the turn before.
_SEEMING_NEGATION = re.compile(
    r"\b(?:(?:don['’]?t|do not|never) forget to|not only|не забы(?:вай|вайте)|не забудь(?:те)?)\b"
    r"|^\W*no(?= (?:just|i|we|you|it|that|please|let['’]?s|do not|dont?|use(?! of)|never|always)[ '’])"
    r"|(?:不要|[别別])忘[记記了]"
    r"|(?:なければ|なくては|ないと)(?:ならない|なりません|いけない|いけません|だめ|ダメ)|少なくとも",
    re.I,
)
# The commas of "Never, ever push" would part the negation from what it negates.
_EMPHASIS = re.compile(r"(?<=ever), (?:ever\b,?|under any circumstances,)", re.I)
_QUESTION = re.compile(
    r"[?？]\W*$|^\W*(?:why|how come|warum|wieso|почему|зачем)\b|为什么|為什麼|なぜ|どうして|[吗嗎か]\W*$",
    re.I,
)
# An order stays one, although it is put politely or ends in "ok?".
_ORDER = re.compile(
    r"^\W*(?:can|could|would|will) you (?:please|not|never|always|stop|avoid)\b"
    r"|[,，、]\s*(?:ok(?:ay)?|alright|got it|understood|please|will you|ja|klar|verstanden|хорошо|ладно|понял"
    r"|好吗|好嗎|行吗|可以吗|いい|いいですか)\W*$",
    re.I,
)
_WITHOUT = ("without", "ohne", "без")
_MOSTLY = 2 / 3
_SHORT_CLAUSE_WORDS = 3


@dataclass(frozen=True)
class Clause:
    text: str
    sentence: str
    words: frozenset[str]
    is_negated: bool
    head: "Clause | None" = None  # "Never push", of "never push without asking".

    @property
    def is_question(self) -> bool:
        return bool(_QUESTION.search(self.sentence)) and not _ORDER.search(self.sentence)

    def likeness(self, other: "Clause") -> float:
        """The share of this clause's words that the other has; 0 unless that is most of them."""
        share = len(self.words & other.words) / len(self.words)
        return share if share >= _MOSTLY else 0


def clauses(text: str) -> Iterator[Clause]:
    """Each clause that has a content word."""
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        for part in _CLAUSE_END.split(_SEEMING_NEGATION.sub(" ", _EMPHASIS.sub("", sentence))):
            if clause := _clause(part.strip(), sentence):
                yield clause


def _clause(text: str, sentence: str) -> Clause | None:
    negations = list(_NEGATION.finditer(text))
    # "Without" negates only what follows it.
    turns = [each for at, each in enumerate(negations) if at or each[0].casefold() in _WITHOUT]
    head = _clause(text[: turns[0].start()], sentence) if turns else None
    words = content_words(_NEGATION.sub(" ", text))
    return Clause(text, sentence, words, len(negations) % 2 == 1, head) if words else None


def opposite_of(clause: Clause, others: list[Clause]) -> Clause | None:
    """The clause among `others` that this one negates, unless one that agrees with it is as close."""

    def closeness(other: Clause) -> tuple[float, int, bool]:
        return clause.likeness(other), -len(other.words - clause.words), other.is_negated == clause.is_negated

    closest = max([*others, *(other.head for other in others if other.head)], key=closeness, default=None)
    if closest and clause.is_negated and clause.head and clause.words & closest.words <= clause.head.words:
        clause = clause.head  # The other does not speak of what follows "without".
    is_opposite = closest and clause.likeness(closest) and closest.is_negated != clause.is_negated
    return closest if is_opposite else None


def mark_negations(text: str, mark: str) -> str:
    """The text with the same mark in place of each negation, however that was put."""
    return _NEGATION.sub(f" {mark} ", _SEEMING_NEGATION.sub(" ", text))


def contradicts(one: str, other: str) -> bool:
    """Whether a clause of either text is mostly a clause of the other, less or plus its negation."""
    first, second = list(clauses(one)), list(clauses(other))
    return _opposes(first, second) or _opposes(second, first)


def _opposes(own: list[Clause], others: list[Clause]) -> bool:
    for clause in own:
        if opposite := opposite_of(clause, others):
            # One word is found in many a clause about something else, all the more if it is only an aside.
            stands_out = clause.is_negated or len(own) == 1
            if len(clause.words) > 1 or len(opposite.words) <= (_SHORT_CLAUSE_WORDS if stands_out else 1):
                return True
    return False
