"""Best-effort removal of secrets, by a table of patterns.

There is no entropy rule: it would take commit ids and lock-file hashes, which memory needs.
"""

import re
from functools import cache

REDACTED = "[REDACTED]"

_SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|_pwd|_pass|credentials?"
    r"|(?:api|access|account|private|secret"
    r"|signing|encryption|master|license|stripe|app)[_-]?key(?:[_-]?base)?)"
)
# A variable, a placeholder, a path or an option says where a secret is, not what it is.
_NOT_A_REFERENCE = (
    r"(?![<{\[(%*~-]|\$[{(]|(?:true|false|null|none)\b"
    r"|(?-i:\$[A-Z_][A-Z0-9_]*\b|\$[a-z_]+\b|\.{0,2}/[a-z_.-]+/))"
)
_BARE_VALUE = r"[^\s\"'`,;&()\[\]{}<>\\]"

# Where a pattern has a group, only the group is the secret. Each pattern comes with words of
# which a match must hold one: looking for those first is many times faster than the pattern.
_TABLE: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:(?!-----)[\s\S]){0,12000}+-----END [A-Z ]{0,50}-----"
        r"|(?:(?:\s|\\n)*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info):[^\n]*+))*+)",
    ),
    (
        ("private key",),
        r"(?m)^(?:[A-Za-z0-9+/=]{16,80}\n){1,120}+(?:[A-Za-z0-9+/=]{1,16}\n)?"
        r"-----END [A-Z ]{0,30}PRIVATE KEY-----",
    ),
    (("sk-",), r"(?<![\w-])sk-(?:(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|(?=[\w-]{0,60}\d)[\w-]{20,})"),
    (("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"\b(?:gh[pousr]|github_pat)_\w{20,}"),
    (("glpat-", "xox", "xapp-"), r"\b(?:glpat|xox[abeprs]|xapp)-[\w.-]{10,}"),
    (("akia", "asia"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), r"\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    (("npm_", "hf_", "gsk_", "xai-", "dop_v1_"), r"\b(?:npm_|hf_|gsk_|xai-|dop_v1_)[A-Za-z0-9]{30,}"),
    (("pypi-age", "sg."), r"\b(?:pypi-AgE[\w-]{30,}|SG\.[\w-]{16,}\.[\w-]{16,})"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]*)?"),
    (("://",), rf"://[^\s:/@]{{0,100}}:{_NOT_A_REFERENCE}([^\s/]{{1,200}}|(?!\d+/)[^\s@]{{1,200}})@"),
    (("bearer",), r"(?i)\bbearer +((?=[\w.~+/-]{0,80}\d)[\w.~+/-]{12,}=*)"),
    (("authorization",), r"(?i)authorization[\"']?\s?[:=]\s?[\"']?(?:basic|bearer|token) +([\w.~+/=-]{8,})"),
    (
        ("curl",),
        rf"\bcurl\b[^\n]{{0,200}}? (?:-u|--user) ?[\"']?[^\s:]{{1,100}}:{_NOT_A_REFERENCE}([^\s\"'`]+)",
    ),
    (("mysql",), rf"\bmysql\w*\b[^\n]{{0,200}}? -p[\"']?{_NOT_A_REFERENCE}([^\s\"'`]{{4,}})"),
    (("cookie",), r"(?i)\b(?:set-)?cookie: ?([\w-]+=[^\n\"'`]{8,})"),
    (
        ("sshpass", " login"),
        rf"\b(?:sshpass|(?:docker|podman) login)\b[^\n]{{0,200}}? -p ?[\"']?"
        rf"{_NOT_A_REFERENCE}([^\s\"'`]{{4,}})",
    ),
    (("_key",), r"\b[A-Z]+_KEY ?[=:] ?[\"']?((?=\w{0,40}\d)[A-Za-z0-9]{24,})"),
    (
        ("password",),
        rf"(?i)\bpassword\**[ \t]?[:=]\**[ \t]?`{_NOT_A_REFERENCE}((?=[^`]{{0,40}}\d)[^`\s]{{5,}})`",
    ),
    (("password",), r"(?i)\bpassword (?:is|was) [\"'`]?((?=[^\s\"'`]{0,40}\d)[^\s\"'`$\[]{5,})(?<![.,])"),
]
_NAME_HINTS = ("secret", "token", "pass", "pwd", "credential", "key")
_TABLE += [
    (_NAME_HINTS, rf"(?i){_SECRET_NAME}{assignment}")
    for assignment in (
        rf"\\?[\"']?[ \t]{{0,9}}(?:=>?|:=?)[ \t]{{0,9}}\\?[\"']{_NOT_A_REFERENCE}([^\"'\n]{{5,}}+)",
        rf"={_NOT_A_REFERENCE}({_BARE_VALUE}{{5,}}+(?![(\[])(?:[;&,]{_BARE_VALUE}++)*+)",
        # With spaces it may be prose or code, so the value has to look like a secret too.
        rf"(?:\**[ \t]{{0,9}}[=:]\**[ \t]{{0,9}}){_NOT_A_REFERENCE}"
        rf"((?={_BARE_VALUE}{{0,40}}\d|[A-Za-z+/]{{20}}){_BARE_VALUE}{{6,}}+)(?![(\[])",
    )
]
_TABLE.append(
    (
        _NAME_HINTS,
        rf"(?i)--[a-z-]{{0,20}}{_SECRET_NAME} +[\"']?{_NOT_A_REFERENCE}((?=\S{{0,40}}\d)[^\s\"'`]{{6,}})",
    )
)


_HINTS = {hint for hints, _ in _TABLE for hint in hints}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.A)


def _secret_spans(text: str) -> list[tuple[int, int]]:
    lowered = text.lower()
    present = {hint for hint in _HINTS if hint in lowered}
    if not present:
        return []
    patterns = [_compiled(pattern) for hints, pattern in _TABLE if not present.isdisjoint(hints)]
    return sorted(match.span(pattern.groups) for pattern in patterns for match in pattern.finditer(text))


def redact(text: str, start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` without secrets. The rest of `text` serves to recognise one that is cut."""
    end = len(text) if end is None else end
    pieces: list[str] = []
    position = start
    for first, last in _secret_spans(text):
        if last <= position or first >= end:
            continue
        if first >= position or not pieces:
            pieces += [text[position:first], REDACTED]
        position = last
    return "".join(pieces) + text[position:end]
