"""Claude Code's settings: those of the user and the administrator, and the ones that we launch it with."""

import json
import os
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from orchestrator.hosts.driver import Launch
from orchestrator.text.plain import decode_saved

_MANAGED = Path("/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code")
# --restricted ignores the user's settings, and with them a login or a model that is set up there.
_KEPT = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "forceLoginMethod",
    "model",
    "modelOverrides",
)
_ROUTES = (
    "ANTHROPIC_*BASE_URL",
    *(
        f"CLAUDE_CODE_USE_{provider}"
        for provider in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "ANTHROPIC_*")
    ),
)
# The waits for the headers and for the next byte. A model that is busy keeps sending pings.
_TIMEOUT_VARIABLES = ("API_TIMEOUT_MS", "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS")
_MIN_TIMEOUT_SECONDS = 10


def managed_files(home: Path | None) -> list[Path]:
    """The files in which an administrator sets policy. The first that has a setting decides."""
    local = [
        *sorted(_MANAGED.glob("managed-settings.d/*.json"), reverse=True),
        _MANAGED / "managed-settings.json",
    ]
    # The one in the home is Claude Code's copy of what the organisation's server sent.
    return [home / "remote-settings.json", *local] if home else local


def for_launch(launch: Launch) -> dict[str, Any]:
    """The settings to launch with: the user's login and model, and no hooks."""
    home = _home(launch)
    user = _read(home / "settings.json") if home else {}
    settings = {key: user[key] for key in _KEPT if key in user}
    their_env = user["env"] if isinstance(user.get("env"), dict) else {}
    env = _network_timeouts(launch) | {
        name: "" if _matches(name, *launch.command.unset_env) else value for name, value in their_env.items()
    }
    if _app_chose_another_route(launch, their_env):
        # The transcript goes where its session went, and the other provider's key does not follow it.
        env |= {name: launch.env.get(name, "") for name in env if _matches(name, "ANTHROPIC_*", *_ROUTES)}
        settings["apiKeyHelper"] = ""
    env |= {name: launch.env[name] for name in (*launch.command.env, "TMPDIR")}
    return settings | {"env": env, "verbose": False, "disableAllHooks": True}


def forbids_own_rules(launch: Launch) -> bool:
    """Whether a managed policy makes Claude Code ignore the allow rules that we pass."""
    policy: dict[str, Any] = {}
    for file in reversed(managed_files(_home(launch))):
        policy |= _read(file)
    return policy.get("allowManagedPermissionRulesOnly") is True


def _app_chose_another_route(launch: Launch, their_env: dict[str, Any]) -> bool:
    """Whether a desktop app overrules the user's provider. It does so by a variable that we remove."""
    if not os.environ.get("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST"):
        return False
    return any(_matches(name, *_ROUTES) for name in launch.env) and any(
        _matches(name, *_ROUTES) and value != launch.env.get(name) for name, value in their_env.items()
    )


def _network_timeouts(launch: Launch) -> dict[str, str]:
    """Variables that make it give up on a dead connection before our deadline, and so say why."""
    milliseconds = str(int(max(launch.timeout / 5, _MIN_TIMEOUT_SECONDS) * 1000))
    return {name: milliseconds for name in _TIMEOUT_VARIABLES if name not in launch.env}


def _matches(name: str, *patterns: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _home(launch: Launch) -> Path | None:
    return launch.agent.transcripts.folder() if launch.agent.transcripts else None


def _read(file: Path) -> dict[str, Any]:
    try:
        settings = json.loads(decode_saved(file.read_bytes()))
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}
