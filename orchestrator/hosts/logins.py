"""Which login each tool would bill. Keys are only looked for, never read out or shown."""

import os
import tomllib
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from orchestrator.agents.replies import last_object
from orchestrator.hosts.edits import entries, jsonc
from orchestrator.jobs.probes import ask
from orchestrator.settings.schema import Agent

PER_TOKEN = "billed per token"


def login_method(tool: str, agent: Agent, executable: str, cwd: Path) -> str | None:
    """None if the tool is not logged in, as our launches would see it."""
    assert agent.extract
    removed = [
        name for name in os.environ if any(fnmatchcase(name, each) for each in agent.extract.unset_env)
    ]
    env = {name: value for name, value in os.environ.items() if name not in removed} | agent.extract.env
    if tool == "gemini":
        return _gemini(entries.settings_file(agent), env)
    if tool == "codex":
        return _codex(entries.settings_file(agent).with_name("config.toml"), executable, cwd, env)
    env.pop("CLAUDE_CODE_OAUTH_TOKEN", None)  # Claude Code withholds it from hooks, and so from our worker.
    status = last_object(ask([executable, "auth", "status"], cwd, env=env)[1], "loggedIn") or {}
    if not status.get("loggedIn"):
        return None
    if source := status.get("apiKeySource"):
        return f"an API key from {source}, {PER_TOKEN}"
    return f"{status.get('authMethod')} ({status.get('subscriptionType') or status.get('apiProvider')})"


def _codex(config_file: Path, executable: str, cwd: Path, env: dict[str, str]) -> str | None:
    config = {}
    with suppress(OSError, ValueError):
        config = tomllib.loads(config_file.read_text())
    name = config.get("model_provider")
    provider = config.get("model_providers", {}).get(name)
    if provider is not None and not provider.get("requires_openai_auth"):
        variable = provider.get("env_key")
        return f"the provider {name}" if not variable or env.get(variable) else None
    if env.get("CODEX_API_KEY"):
        return f"an API key from CODEX_API_KEY, {PER_TOKEN}"
    code, said = ask([executable, "login", "status"], cwd, env=env)
    if code != 0:
        return None
    return f"a stored API key, {PER_TOKEN}" if "API key" in said else "your ChatGPT plan"


def _gemini(settings_file: Path, env: dict[str, str]) -> str | None:
    """It has no command for this, so the answer comes from its settings."""
    method = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        method = jsonc.parse(settings_file.read_text())["security"]["auth"]["selectedType"]
    if method in (None, "gemini-api-key") and env.get("GEMINI_API_KEY"):
        return f"an API key from GEMINI_API_KEY, {PER_TOKEN}"
    if method == "gemini-api-key":
        stored = any(settings_file.with_name(name).exists() for name in (".env", "gemini-credentials.json"))
        return f"a stored API key, {PER_TOKEN} (not verified)" if stored else None
    method = method or ("vertex-ai" if env.get("GOOGLE_GENAI_USE_VERTEXAI") else None)
    return f"{method} (not verified)" if method else None
