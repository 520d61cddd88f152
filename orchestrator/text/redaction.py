"""Best-effort removal of secrets, by their shapes and by the names that they are given.

There is no entropy rule: it would take commit ids and lock-file hashes, which memory needs.
"""

import re
from collections.abc import Iterator
from functools import cache

from orchestrator.text import named_secrets
from orchestrator.text.named_secrets import NOT_A_REFERENCE, looks_random, words_of

REDACTED = "[REDACTED]"

# Where a pattern has a group, only the group is the secret. Each pattern comes with words of
# which a match must hold one: looking for those first is many times faster than the pattern.
_TABLE: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?>(?!-----)[\s\S]){0,12000}+-----END [A-Z ]{0,50}-----"
        r"|(?>(?>\s|\\n)*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info):[^\n]*+))*+)",
    ),
    (
        ("private key",),
        r"(?m)^(?>[A-Za-z0-9+/=]{16,80}\n){1,120}+(?:[A-Za-z0-9+/=]{1,16}\n)?"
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
    (("hvs.", "hvb.", "hvr.", "dp.st.", "dp.pt."), r"\b(?:hv[sbr]|dp\.[sp]t(?:\.\w{1,12})?)\.[\w-]{20,}"),
    (("atatt", "age-secret-key-"), r"\b(?:ATATT[\w=-]{30,}|AGE-SECRET-KEY-\w{30,})"),
    ((":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    (
        ("shpat_", "shpss_", "dapi", "pul-", "sbp_", "pmak-", "dckr_", "sntry"),
        r"\b(?:(?:shp(?:at|ss)_|dapi|pul-|sbp_|PMAK-)[0-9a-f-]{32,}|(?:dckr_[po]at|sntry[su])_[\w=+/-]{20,})",
    ),
    (("hooks.slack.com", "/api/webhooks/"), r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{20,})"),
    (("eyj",), r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}(?:\.[\w-]*)?"),
    (("://",), rf"://[^\s:/@]{{0,100}}:{NOT_A_REFERENCE}([^\s/]{{1,200}}|(?!\d+/)[^\s@]{{1,200}})@"),
    (("bearer",), r"(?i)\bbearer +((?=[\w.~+/-]{0,80}\d)[\w.~+/-]{12,}=*)"),
    (("authorization",), r"(?i)authorization[\"']?\s?[:=]\s?[\"']?(?:basic|bearer|token) +([\w.~+/=-]{8,})"),
    (
        ("curl",),
        rf"\bcurl\b[^\n]{{0,200}}? (?:-u|--user) ?[\"']?[^\s:]{{1,100}}:{NOT_A_REFERENCE}([^\s\"'`]+)",
    ),
    (("mysql",), rf"\bmysql\w*\b[^\n]{{0,200}}? -p[\"']?{NOT_A_REFERENCE}([^\s\"'`]{{4,}})"),
    (("cookie",), r"(?i)\b(?:set-)?cookie: ?([\w-]+=[^\n\"'`]{8,})"),
    (
        ("sshpass", " login"),
        rf"\b(?:sshpass|(?:docker|podman) login)\b[^\n]{{0,200}}? -p ?[\"']?"
        rf"{NOT_A_REFERENCE}([^\s\"'`]{{4,}})",
    ),
    (("_key",), r"_KEY(?:_[A-Z0-9]{1,12})? ?[=:] ?[\"']?((?=\w{0,40}\d)[A-Za-z0-9]{24,})"),
    (
        ("password '", "identified "),
        r"(?i)(?:\b(?:with|login|encrypted|superuser|(?:user|role) [\w\"]{1,64})\s+password"
        rf"|\bidentified (?:with \w{{1,40}} )?by(?: password)?) +[\"']"
        rf"{NOT_A_REFERENCE}([^\"'\n]{{3,200}})[\"']",
    ),
    (
        ("password",),
        rf"(?i)\bpassword\**[ \t]?[:=]\**[ \t]?`{NOT_A_REFERENCE}((?=[^`]{{0,40}}\d)[^`\s]{{5,}})`",
    ),
    (("password",), r"(?i)\bpassword (?:is|was) [\"'`]?((?=[^\s\"'`]{0,40}\d)[^\s\"'`$\[]{5,})(?<![.,])"),
]
# Most vendors' tokens are a few short words and then a random part.
_PREFIXED = (
    r"(?<![\w-])(?=[\w-]{24})((?:[a-z][a-z0-9]{1,9}[_-]){1,3})([\w-]{20,}+)"
    r"(?!\.[a-z]{1,5}\b)"  # Not a file's name.
)
_SAYS_SECRET = r"(?:^|[_-])(?:(?:secret|pat|sk|token|tkn|apikey)[_-]|(?:api|key|live)_)"
_SAYS_PUBLIC = r"(?:^|[_-])(?:sha\d+|md5|pk|pub|public|publishable|id|msg|req|call|toolu|chatcmpl)[_-]"
_HINTS = {hint for hints, _ in _TABLE for hint in hints}


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.A)


def _known_shapes(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    present = {hint for hint in _HINTS if hint in lowered}
    if not present:
        return
    for pattern in (_compiled(pattern) for hints, pattern in _TABLE if not present.isdisjoint(hints)):
        yield from (match.span(pattern.groups) for match in pattern.finditer(text))


def _prefixed_tokens(text: str) -> Iterator[tuple[int, int]]:
    """Ids have this shape too, but are shorter or hexadecimal. So those need a prefix that says secret."""
    for match in _compiled(_PREFIXED).finditer(text):
        prefix, body = match.groups()
        if _compiled(_SAYS_PUBLIC).search(prefix) or not looks_random(body):
            continue
        has_both_cases = body not in (body.lower(), body.upper())
        is_dense = len(body) >= 32 and has_both_cases and len(body) < 2.9 * len(words_of(body))
        if is_dense or _compiled(_SAYS_SECRET).search(prefix):
            yield match.span()


def _secret_spans(text: str) -> list[tuple[int, int]]:
    return sorted([*_known_shapes(text), *_prefixed_tokens(text), *named_secrets.spans(text)])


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
