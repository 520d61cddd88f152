"""Driving Claude Code."""

import json
from fnmatch import fnmatchcase
from typing import Any

from orchestrator.agents.driver import Driver, Launch, Reply, failure, total
from orchestrator.agents.guarded import Finished
from orchestrator.agents.replies import last_object
from orchestrator.errors import JobError
from orchestrator.files import write_atomically
from orchestrator.text import decode_saved

_LOGIN_SETTINGS = (
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "forceLoginMethod",
)
_PATIENCE_VARIABLES = ("API_TIMEOUT_MS", "CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS")
_MIN_PATIENCE_SECONDS = 10
_TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeDriver(Driver):
    def prepare(self, launch: Launch) -> None:
        if launch.writes and {".claude", ".git"} & set(launch.cwd.parts):
            raise JobError(
                "agent_failed",
                f"Claude Code writes nothing below .claude/ or .git/, where {launch.cwd} is. "
                "Move AFTERWORD_HOME.",
            )
        # --restricted ignores the user's settings, and with them a login that is set up there.
        user = _user_settings(launch)
        settings = {key: user[key] for key in _LOGIN_SETTINGS if key in user}
        their_env = user["env"] if isinstance(user.get("env"), dict) else {}
        env = _patience(launch) | {
            name: "" if any(fnmatchcase(name, unwanted) for unwanted in launch.command.unset_env) else value
            for name, value in their_env.items()
        }
        env |= {name: launch.env[name] for name in (*launch.command.env, "TMPDIR")}
        settings |= {"env": env, "verbose": False, "disableAllHooks": True}
        file = launch.scratch / "settings.json"
        write_atomically(file, json.dumps(settings))
        launch.placeholders["settings_file"] = str(file)

    def read(self, launch: Launch, finished: Finished) -> Reply:
        result = last_object(finished.stdout, "type", "is_error")
        if result is None:
            return failure(finished)
        tokens = total(result.get("usage"), *_TOKEN_COUNTS)
        if result["is_error"] or finished.code != 0:
            return _failure(result, tokens)
        structured = result.get("structured_output")
        return Reply(json.dumps(structured) if structured else str(result.get("result") or ""), tokens)


def _failure(result: dict[str, Any], tokens: int | None) -> Reply:
    status = result.get("api_error_status")
    codes = [result.get("api_error"), status and f"status {status}", result.get("terminal_reason")]
    message = str(result.get("result") or result.get("errors") or result.get("subtype"))
    message = message.partition(" Run --model")[0]  # That flag is not the user's to pass.
    return Reply(
        tokens=tokens,
        error=f"{message} ({', '.join(str(code) for code in codes if code)})",
        status=status if isinstance(status, int) else None,
    )


def _patience(launch: Launch) -> dict[str, str]:
    """Left alone, it sits out a dead connection for longer than our deadline, and so never says why."""
    milliseconds = str(int(max(launch.timeout / 5, _MIN_PATIENCE_SECONDS) * 1000))
    return {name: milliseconds for name in _PATIENCE_VARIABLES if name not in launch.env}


def _user_settings(launch: Launch) -> dict[str, Any]:
    if launch.agent.transcripts is None:
        return {}
    try:
        settings = json.loads(
            decode_saved((launch.agent.transcripts.folder() / "settings.json").read_bytes())
        )
    except (OSError, ValueError):
        return {}
    return settings if isinstance(settings, dict) else {}
