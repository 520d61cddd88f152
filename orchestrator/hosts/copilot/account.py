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


def had_own_provider(address: str) -> bool:
    """Whether the user's own provider gave any answer in a session."""
    records = Source(Path(address)).scan(lambda line: b'"isByok"' in line)
    return any(mapping(mapping(each.get("data")).get("usage")).get("isByok") is True for each in records)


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
