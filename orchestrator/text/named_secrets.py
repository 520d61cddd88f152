"""Finding a secret by the name that it is given, in settings, code, commands and sentences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from orchestrator.text.plain import ascii_lower

# A variable, a placeholder, a path or an option says where a secret is, not what it is.
NOT_A_REFERENCE = (
    r"(?![<{\[(%*~-]|\$[{(]|(?:true|false|null|none)\b"
    r"|(?-i:\$[A-Z_][A-Z0-9_]*\b|\$[a-z_]+\b|\.{0,2}/[a-z_.-]+/))"
)

_SECRET_WORD = r"secret|token|pass(?:word|wd|phrase)?|pwd|credentials?|key"
_KINDS_OF_KEY = (
    "api|access|account|private|secret|signing|encryption|master|license|stripe|app|auth|subscription"
)
# People choose these, so a plain word can be one. Machines issue the others.
_CHOSEN = ("secret", "pass", "pwd")
# After the secret word, these make the name one of something else: TOKEN_URL, passwordLength.
_ABOUT_A_SECRET = (
    "file|path|dir|url|uri|endpoint|host|name|ids?|arn|ref|type|kind|mode|format|algorithm|env|var|header"
    "|prefix|suffix|field|label|pattern|regex|count|limit|usage|budget|size|len|length|min|max|ttl|timeout"
    "|lifetime|expir[a-z]+|at|source|provider|store|backend|helper|command|cmd|policy|method|enabled|required"
    "|error|message|prompt|version|region|scopes?|issuer|audience"
)
_STAGES = r"prod|production|live|stag(?:e|ing)|dev|test|local|old|new|admin|root|\d+"
_NOT_A_VALUE = (
    "string|boolean|number|optional|required|undefined|secretstr|bytes|hidden|empty|unset|missing|inherit"
    "|same-origin"
)

_LONGEST_VALUE_SEARCHED = 200  # For further names.

_QUOTE = r"\\?[\"']"
_BARE = r"[^\s\"'`,;&()\[\]{}<>\\]"
_QUOTED = rf"{_QUOTE}{NOT_A_REFERENCE}(?P<value>[^\"'\n]{{5,}}+)"
# Not a call or an index. The look for one is bounded, or repetitive text would take quadratic time.
_UNQUOTED = rf"{NOT_A_REFERENCE}(?!{_BARE}{{0,200}}+[(\[]){_BARE}{{5,}}+"
_WORD = rf"(?P<value>{_UNQUOTED})"
_TYPE = r"(?:\??: ?[&\w][\w.\[\]<>|&'? ]{0,40}?| string|\[\d*\])"
_SIGN = r"[ \t]{0,9}(?:=>?|[:?]=|:)[ \t]{0,9}"
_LINE_END = r"[ \t]{0,9}(?:#[^\n\\]{0,80})?(?:\r?\n|(?:\\r)?\\n)"  # Also as JSON writes it.
_NEW_LINE = rf"{_LINE_END}(?: {{0,9}}\d{{1,6}}[→\t|]|\+|-(?=  ))?"  # With a line number or a diff's sign.
_CONTINUED = rf"[ \t]{{0,9}}\\{{1,2}}{_NEW_LINE}[ \t]{{0,80}}+"
_BELOW = rf"(?:[|>][\d+-]{{0,2}}|[(\\])?{_NEW_LINE}"  # After the mark of a YAML block or a continuation.
# A word that has its line to itself, and is neither a key nor an assignment.
_ALONE = rf"(?!(?-i:[A-Z\d_]{{1,40}}=(?!=)))[^\s\"'`\\=()]{{1,4000}}+=*+(?<!:)(?={_LINE_END}|\Z)"
_BLOCK = (
    rf"{_BELOW}(?P<indent>[ \t]{{1,80}}+){NOT_A_REFERENCE}(?=\S{{5}})"
    rf"(?P<value>{_ALONE}(?>{_NEW_LINE}(?P=indent){_ALONE})*+)"
)

# What can follow a name. `plain` leaves no doubt that a value is given. `setting` may be prose or
# code too, and `loose` mostly is, so there the value has to look like a secret. `block` is a setting
# with its value on the lines below.
_FORMS = (
    ("plain", rf"(?:{_QUOTE}\]?|{_TYPE})?{_SIGN}(?:[brf]|\w*(?:secret|str)\w*\()?{_QUOTED}"),
    ("plain", rf"(?:{_QUOTE}\]?|{_TYPE})?{_SIGN}{_BELOW}[ \t]{{0,80}}+{_QUOTED}(?![\"'] ?:)"),
    ("plain", rf"=(?:{_CONTINUED})?(?P<value>{_UNQUOTED}(?>[;&,](?![\w ]{{1,40}}=\w*;){_BARE}++)*+)"),
    ("plain", rf">\s{{0,80}}+{_WORD}\s{{0,80}}+</"),
    ("plain", rf"[\"']?,?\s{{1,40}}[\"']?value[\"']? ?[:=] ?(?:{_BELOW} {{1,80}}+)?[\"']?{_WORD}(?<!:)"),
    ("block", rf"(?:{_QUOTE})?{_SIGN}{_BLOCK}"),
    ("setting", rf"\**{_SIGN}\**[ \t]{{0,9}}{_WORD}"),
    ("loose", rf"(?:{_QUOTE}, ?|\(){_QUOTE}{_WORD}"),
    (
        "loose",
        r"[`*]*(?: (?:for|of|on|to)(?: [\w.-]{1,30}){1,3}?(?=:| is | was ))?(?: is| was| to)?"
        rf"(?::\**\s{{1,9}}|{_CONTINUED}|[ \t]{{1,9}})[\"'`]?{_WORD}",
    ),
)


@cache
def _regex(pattern: str, flags: re.RegexFlag = re.I) -> re.Pattern[str]:
    return re.compile(pattern, re.A | flags)


def words_of(identifier: str) -> list[str]:
    return _regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", re.NOFLAG).findall(identifier)


def looks_random(text: str) -> bool:
    """Whether it has a long run that falls into pieces too short to be words."""
    runs = _regex(r"[a-z0-9]{10,}").findall(text)
    return any(len(run) < 3.5 * len(words_of(run)) for run in runs)


@dataclass(frozen=True)
class _Name:
    """An identifier, cut at its secret word: DB_ PASSWORD _PROD."""

    line: str  # What stands before it.
    head: str
    word: str
    tail: str

    @property
    def is_chosen(self) -> bool:
        return self.word.lower().startswith(_CHOSEN) or "secret" in self.head.lower()

    @property
    def is_variable(self) -> bool:
        return self.word.isupper() and bool(self.head or self.tail)

    def is_of_a_secret(self) -> bool:
        if self.tail[:1].islower() or (self.word.isupper() and self.tail[:1].isupper()):
            return False  # Only a part of a word, as in tokenizer.
        if any(_regex(_ABOUT_A_SECRET).fullmatch(word) for word in words_of(self.tail)):
            return False
        match self.word.lower():
            case "key":
                return bool(_regex(rf"(?:{_KINDS_OF_KEY})[_ -]?$").search(self.line[-15:] + self.head))
            case "pass":
                return self.head.endswith("_") or (self.word == "Pass" and self.head[-1:].islower())
            case "token":  # Those of a language model.
                return not _regex(r"(?:^|_)(?:pad|eos|bos|unk|sep|cls|mask|stop)_$").search(self.head)
        return True

    def may_have_any_value(self) -> bool:
        """With other words after it, as in tokenBucket, a name in code is seldom a secret's."""
        return self.is_variable or all(_regex(_STAGES).fullmatch(word) for word in words_of(self.tail))


def _is_harmless(name: _Name, value: str, *, is_quoted: bool) -> bool:
    """A keyword, or the name of another secret."""
    if _regex(rf"(?:{_NOT_A_VALUE})|your[_-][a-z_-]+|https?://[^@?]*|[ +.].*[ +.]").fullmatch(value):
        return True
    value = value.rstrip(".")
    if not name.is_chosen and _regex(r"[a-z]{1,9}", re.NOFLAG).fullmatch(value):
        return True
    if name.tail and _regex(r"[\d_]{1,9}").fullmatch(value) and not name.is_chosen:
        return True
    if is_quoted or (name.is_chosen and name.is_variable and "." not in value):
        return False
    words = words_of(value)
    is_identifier = len(words) > 1 and bool(_regex(r"[a-z_.]+").fullmatch(value))
    return is_identifier and any(_regex(_SECRET_WORD).fullmatch(word) for word in words)


def _is_secret(name: _Name, form: str, found: re.Match[str]) -> bool:
    value, before = found["value"], found.string[found.start() : found.start("value")]
    is_quoted = before.endswith(("'", '"'))
    if _is_harmless(name, value, is_quoted=is_quoted):
        return False
    is_mixed = bool(_regex(r"\d").search(value) and _regex(r"[a-z]").search(value))
    is_long = len(value) >= 16 and (looks_random(value) or (is_mixed and value.isalnum()))
    if not name.may_have_any_value():
        return is_long
    if form == "plain":
        return True
    if form == "block":  # In code, the line below `if not token:` is a statement.
        starts_line = bool(_regex(r"(?:^|\\n?)[\s\d→|+\"'-]*$").search(name.line))
        return is_long or (starts_line and (is_mixed or (name.is_chosen and "." not in value)))
    if form == "setting":
        if _regex(r"(?=.{6}).{0,40}\d|[a-z+/]{20}").match(value):
            return True
        starts_line = bool(_regex(r"[\s\d→|+-]*(?:export )?").fullmatch(name.line))
        ends_line = bool(_regex(r"[ \t]*(?:[\n#`]|\\n|$)").match(found.string, found.end()))
        is_alone = ends_line and (name.is_variable or (starts_line and name.word.islower() and ":" in before))
        return name.is_chosen and "." not in value and (is_alone or (name.is_variable and len(value) > 11))
    if before.isspace() and _regex(r"\b(?:ENV|ARG|setenv|setx) +$", re.NOFLAG).search(name.line):
        return True
    if "=" in value.rstrip("=") or name.line.endswith("/"):
        return False
    is_option = name.head.startswith("--") and before.strip(" \"'") == ""
    is_password = name.word.lower() in ("password", "passwd", "passphrase")
    return is_long or (is_mixed and (is_option or (is_password and len(value) > 5)))


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the values are."""
    lowered = ascii_lower(text)
    position = 0
    while word := _regex(_SECRET_WORD, re.NOFLAG).search(lowered, position):
        start, end = word.span()
        position = end
        line = text[max(0, start - 80) : start].rpartition("\n")[2]
        head = _leading_identifier(line[::-1])[::-1]
        tail = _leading_identifier(text[end : end + 40])
        name = _Name(line.removesuffix(head), head, text[start:end], tail)
        if not name.is_of_a_secret():
            continue
        for form, pattern in _FORMS:
            if not (found := _regex(pattern).match(text, end + len(tail))):
                continue
            first, last = found.span("value")
            position = max(position, last - _LONGEST_VALUE_SEARCHED)
            if _is_secret(name, form, found):
                yield first, last - (form == "loose" and text[last - 1] == ".")
                break


def _leading_identifier(text: str) -> str:
    return _regex(r"[^\w-]").split(text, maxsplit=1)[0]
