"""Turning text into search terms, the same way for the index and for a query.

SQLite's tokenizers split neither camelCase nor Chinese, so they get words that are split already.
The hook imports this too. So it loads `re`, which is slow, only for the texts that need it.
"""

_UNSPACED = "\u0e00-\u0e7f\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_COMMON_WORDS = """
a about add after all also an and any are as at be been before but by can could did do does for from get
had has have help here how i if in into is it its just let like make me more my need no not now of ok on
only or our out please should so some than that the their them then there these they this to up us use
used using want was we were what when where which who why will with would yes you your
"""
_SIGNS_TO_SPACES = {code: " " for code in range(128) if not chr(code).isalnum()}
_COMMON = frozenset(_COMMON_WORDS.split())


def _runs(text: str) -> list[tuple[str, bool]]:
    """Each word, and whether its script is one without spaces."""
    if text.isascii():
        return [(word, False) for word in text.translate(_SIGNS_TO_SPACES).split()]
    import re
    import unicodedata

    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    found = re.findall(f"([{_UNSPACED}]+)|([^\\W_{_UNSPACED}]+)", plain)
    return [(unspaced or spaced, bool(unspaced)) for unspaced, spaced in found]


def words(text: str) -> list[str]:
    return [word for word, _ in _runs(text)]


def _humps(word: str) -> list[str]:
    if word.islower() or word.isupper() or word.istitle() or not word.isascii():
        return [word]
    import re

    return re.findall("[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+", word)


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def indexed(text: str) -> str:
    found = []
    for word, is_unspaced in _runs(text):
        humps = [] if is_unspaced else _humps(word)
        found += [*word, *_pairs(word)] if is_unspaced else [word, *(humps if len(humps) > 1 else ())]
    return " ".join(found).casefold()


def asked(query: str) -> list[str]:
    """Distinct terms. Each holds only letters and digits, so none can be taken for FTS syntax."""
    found = []
    for word, is_unspaced in _runs(query):
        found += (_pairs(word) or [word]) if is_unspaced else [word.casefold()]
    return list(dict.fromkeys(found))


def without_stopwords(terms: list[str]) -> list[str]:
    return [term for term in terms if term not in _COMMON]
