"""Tying the text of a fact from the user to the words that it quotes."""

import re
from dataclasses import dataclass

from orchestrator.store.facts import MAX_FACT_CHARACTERS, Doubt
from orchestrator.text.clauses import Clause, clauses, opposite_of
from orchestrator.text.content_words import content_words
from orchestrator.text.plain import fold, one_line, shorten
from orchestrator.transcripts.model import Turn
from orchestrator.transcripts.questions import ASSENT

_QUOTE_CHARACTERS = 200
_SHORTEST_ABBREVIATION = 4
_ASSENT_WORDS = """
yes yeah yep yup ya y ok okay k sure fine good great perfect right correct exactly agree agreed approved lgtm
sounds looks works go ahead proceed do it that this please thanks thank you let s lets to me for with
ja jawohl gut genau klar passt mach das bitte danke да ага ок хорошо давай верно конечно спасибо
好 好的 行 可以 是 是的 对 嗯 没问题 同意 はい ええ うん 了解 了解です いいよ いいです お願い お願いします
"""
_ASSENT = frozenset(_ASSENT_WORDS.split())
# "You pushed to main!" reports what went wrong, and the rule is its opposite. "You have to ask" is a rule.
_REPORT = re.compile(
    r"\b(?:you(?:['’](?:ve|re))?|du) (?:just |still |again |never |always )?"
    r"(?!(?:are )?(?:not |never )?(?:need|have to|allowed|supposed|to)\b)"
    r"(?:did|have|had|are|were|keep|forgot|ran|wrote|made|left|broke|hast|\w+ed\b|\w+ing\b|not\b)"
    r"|\bты (?:\w+ )?\w+л[аи]?\b|你(?:又|刚|剛|没|沒|已[经經])",
    re.I,
)


@dataclass(frozen=True)
class Grounding:
    text: str  # What to store.
    doubt: Doubt | None = None
    rests_on_assent: bool = False


def ground(text: str, quotes: list[str], holders: list[Turn], shown: list[Turn]) -> Grounding:
    """Compare a text with the user's turns that hold its quotes. The first of the `holders` is the user's."""
    said = [turn.text for turn in holders if turn.role == "user" and not _is_bare_assent(turn.text)]
    if _is_bare_assent(holders[0].text) and not said:
        proposal = _proposal_before(holders[0], shown)
        is_quoted = any(fold(quote) in fold(proposal) for quote in quotes[1:])
        return _compared(text, proposal if is_quoted else "", quotes[0], rests_on_assent=True)
    # A further quote often tells what went wrong. It counts only if the text needs it.
    by_the_first = _compared(text, said[0], quotes[0])
    return _compared(text, "\n".join(dict.fromkeys(said)), quotes[0]) if by_the_first.doubt else by_the_first


def _compared(text: str, said: str, quote: str, *, rests_on_assent: bool = False) -> Grounding:
    if sentence := _sentence_that_it_inverts(text, said):
        return Grounding(shorten(one_line(sentence), MAX_FACT_CHARACTERS), None, rests_on_assent)
    words = content_words(text)
    theirs = content_words(said)
    shared = sum(any(_is_same_word(word, other) for other in theirs) for word in words)
    doubt = None
    if shared == 0 and (words or fold(text).rstrip(".。!") not in fold(said)):
        doubt = Doubt("unrelated_to_quote", shorten(quote, _QUOTE_CHARACTERS))
    elif shared == 1 and len(words) > 1:
        doubt = Doubt("loosely_related", shorten(quote, _QUOTE_CHARACTERS))
    return Grounding(text, doubt, rests_on_assent)


def _is_same_word(one: str, other: str) -> bool:
    """People write "repo" where a model writes "repository"."""
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short))


def _is_bare_assent(text: str) -> bool:
    return text == ASSENT or _ASSENT.issuperset(re.findall(r"\w+", text.casefold()))


def _proposal_before(assent: Turn, shown: list[Turn]) -> str:
    """The assistant's last words before a turn, unless the user spoke in between."""
    earlier = shown[: next(at for at, turn in enumerate(shown) if turn is assent)]
    last = next((turn for turn in reversed(earlier) if turn.role in ("user", "assistant")), None)
    return last.text if last and last.role == "assistant" else ""


def _sentence_that_it_inverts(text: str, said: str) -> str | None:
    stated = list(clauses(said))
    for clause in clauses(text):
        opposite = opposite_of(clause, stated)
        if opposite and _is_statement(opposite) and _makes_the_same_point(clause, opposite):
            return opposite.sentence
    return None


def _is_statement(clause: Clause) -> bool:
    return not clause.is_question and not _REPORT.search(clause.text)


def _makes_the_same_point(clause: Clause, stated: Clause) -> bool:
    """Whether the user's further words leave the shared ones as they are.

    "No cache folder" agrees with "get rid of the cache folder", where words before the shared ones turn them.
    """
    if stated.likeness(clause):
        return True
    if len(clause.words & stated.words) < 2:  # "Never npm" agrees with "npm broke the lockfile".
        return False
    if stated.is_negated:
        return True
    first = next(filter(None, map(content_words, stated.text.split())), frozenset())
    return bool(first & clause.words)
