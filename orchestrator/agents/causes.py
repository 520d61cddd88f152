"""Why a CLI failed, judged by its words and by the HTTP status behind them."""

import re

from orchestrator.errors import Reason
from orchestrator.settings.schema import Agent

# The first match wins. Words come before the status, since vendors send "no credits" as 400, 403 or 429.
# An overflow comes first: it is often worded as a limit, but no wait would end it.
_WORDS: dict[Reason, str] = {
    "context_overflow": r"prompt is too long|context.(?:length|window|size)",
    "quota": r"(?:rate|usage).?limit.?(?:reached|exceeded|error|ed\b)|too many requests"
    r"|(?:hit|reached|exceeded|exhausted) your .{0,40}(?:limit|quota|cap\b)"
    r"|(?:quota|budget) (?:\w+ ){0,2}(?:exceeded|exhausted)|spend(?:ing)?.(?:cap|limit)"
    r"|(?:out of|insufficient|not enough|no more).(?:\w+ )?(?:credit|usage|quota|funds|balance)"
    r"|credit balance",
    "auth": r"not logged in|401 unauthorized|invalid api key|(?:log|sign) in again"
    r"|(?:token|key|credentials?|session) (?:\w+ ){0,6}(?:revoked|expired)",
    "unavailable": r"overloaded|at capacity|high demand|(?:service|temporarily) unavailable|bad gateway"
    r"|\bE(?:CONN[A-Z]+|NOTFOUND|AI_AGAIN|TIMEDOUT|(?:NET|HOST)(?:UNREACH|DOWN))\b|fetch failed"
    r"|connection.?(?:error|failed|refused|reset|closed|aborted|lost)|(?:request|connection) timed out"
    r"|(?:unable to|could not|cannot|failed to) (?:connect|resolve host)|network (?:error|is unreachable)"
    r"|name resolution|name or service not known|socket hang up|\boffline\b",
}
_STATUS = re.compile(r"\b(?:status(?:.code)?|HTTP(?:/[\d.]+)?|error(?: code)?)\W{1,3}([45]\d\d)\b", re.I)
_STATUS_REASONS: dict[int, Reason] = {
    401: "auth",
    402: "quota",
    403: "auth",
    407: "auth",
    408: "unavailable",
    413: "context_overflow",
    429: "quota",
}
_LACKING = r"(?:not (?:found|exist|available|allowed|enabled|supported)|invalid|unknown|no such|access)"
_NO_MODEL = re.compile(rf"\bmodel\b.{{0,80}}{_LACKING}|{_LACKING}.{{0,20}}\bmodel\b|model_not_found", re.I)


def classify(agent: Agent, message: str, status: int | None = None) -> Reason | None:
    """The cause of a failure, if it can be told. Without a `status`, one in the message is used."""
    for reason in _WORDS:
        if any(re.search(pattern, message, re.I) for pattern in getattr(agent.errors, reason)):
            return reason
    for reason, pattern in _WORDS.items():
        if re.search(pattern, message, re.I):
            return reason
    if status is None and (named := _STATUS.search(message)):
        status = int(named[1])
    if status and status >= 500:
        return "unavailable"
    if status == 404 or (status in (None, 400, 401, 403, 422) and _NO_MODEL.search(message)):
        return "no_model"
    return _STATUS_REASONS.get(status or 0)
