"""The words that carry a statement's meaning, by which code tells whether two statements are related.

It covers English, German, Russian, Chinese and Japanese. Other languages get their plain words.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from orchestrator.text.terms import without_stopwords

# Beyond the stop words of search. Negation and emphasis say how a rule holds, not what it is about.
_FUNCTION_WORDS = """
again always am another anymore anything avoid because being both cannot done each else even ever every
everything first going him his however instead keep may might much must needs never none nor nothing off once
other over own prefer rather really remember same shall since still such sure too unless until uses very via
whenever while without yet aren couldn didn doesn don dont hasn haven isn ll re shouldn ve wasn won wouldn
aber alle als am an auch auf aus bei benutze benutzen bitte das dass dem den der des die du ein eine einem
einen einer es für ich im immer ist jetzt kein keine keinen keiner mehr mit muss nach nicht nichts nie niemals
noch nur nutze nutzen oder ohne sich sie sind soll statt und uns verwende verwenden vom von vor wenn wir wird
zu zum zur
без больше бы вместо все всегда для до если за из или использовать используем используй используйте как мы на
надо не нельзя нет ни никогда но нужно от перед по пожалуйста после при теперь только ты что это
"""
_STOP = frozenset(_FUNCTION_WORDS.split())
_HAN = "\u3400-\u9fff\uf900-\ufaff"
_CHINESE_FUNCTION_WORDS = re.compile(
    "不要|不能|不再|不用|禁止|永[远遠]|[总總]是|始[终終]|一律|一定|必[须須]|我[们們]|以[后後]|今[后後]|[现現]在"
    "|使用|改用|已[经經]|之前|之[后後]|任何|所有|可以|[应應][该該]|需要|[这這][个個]|[绝絕絶][对對対]"
    "|[请請的了是在把和与與或都也就要别別不用我你到吧吗嗎啊呢使必常]"
)
# Hiragana is left out: it mostly writes endings and particles.
_WORD = re.compile(rf"([{_HAN}]+)|([\u30a1-\u30fa\u30fc]+|[^\W_{_HAN}\u3040-\u30ff]+)")
_stemming = threading.Lock()  # A stemmer keeps the word at hand in itself.


@lru_cache(maxsize=20_000)
def content_words(text: str) -> frozenset[str]:
    """The stems of a text's words that are no stop words. A run of Chinese characters gives its pairs."""
    return frozenset(word for run in _runs(text) for word in run)


def count_shared(text: str, other: str) -> int:
    """How many of a text's content words another has.

    Pairs of Chinese characters that overlap count once, or one word of three would pass for two.
    """
    theirs, counted = content_words(other), set()
    for run in _runs(text):
        overlaps = False
        for word in run:
            overlaps = word in theirs and not overlaps
            if overlaps:
                counted.add(word)
    return len(counted)


def _runs(text: str) -> Iterator[list[str]]:
    """Each content word by itself, and the pairs of each run of Chinese characters together."""
    for han, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if han:
            for run in filter(None, _CHINESE_FUNCTION_WORDS.split(han)):
                yield [run[at : at + 2] for at in range(max(1, len(run) - 1))]
        elif (len(word) > 1 or word.isdigit()) and word not in _STOP and without_stopwords([word]):
            yield [stem(word)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """The same for a word wherever it stands, so a text's language need not be known."""
    languages = ("russian",) if "\u0400" <= word[0] <= "\u04ff" else ("english", "german")
    with _stemming:
        for language in languages:
            word = _stemmer(language).stemWord(word)
    return word


@cache
def _stemmer(language: str) -> Any:
    import snowballstemmer  # Slow to import, and most commands compare nothing.

    return snowballstemmer.stemmer(language)
