"""Who answers for Copilot CLI: GitHub, through a login, or a provider of the user's own."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestrator.hosts.checks import parse_settings
from orchestrator.settings.schema import Agent
from orchestrator.transcripts.content import mapping
from orchestrator.transcripts.records import Source

PROVIDER_VARIABLE = "COPILOT_PROVIDER_BASE_URL"
_LOGIN_KEY = re.compile(r"(?:last_?)?logged_?in_?users?|(?:copilot|auth)_?tokens", re.I)


def provider_variable(address: str) -> str | None:
    """The variable that a launch needs, if the user's own provider gave any answer in a session.

    Copilot hides it from hooks, and without it a launch would send the session to GitHub.
    """
    for record in Source(Path(address)).scan(lambda line: b'"isByok"' in line):
        if mapping(mapping(record.get("data")).get("usage")).get("isByok") is True:
            return PROVIDER_VARIABLE
    return None


def home_of(agent: Agent, env: Mapping[str, str]) -> Path:
    """The user's home of Copilot. A recipe may name another than our own environment does."""
    usual = agent.transcripts.home if agent.transcripts else "~/.copilot"
    return Path(env.get("COPILOT_HOME") or usual).expanduser()


def stored_login(home: Path) -> dict[str, Any]:
    """The part of `config.json` that names the login. It holds the token only if there is no keychain."""
    with suppress(OSError, ValueError, RecursionError):
        config = mapping(parse_settings(home / "config.json"))
        return {key: value for key, value in config.items() if _LOGIN_KEY.fullmatch(key)}
    return {}
