"""What the settings say of hosts that we do not ship, for the hook, which cannot read YAML."""

import json
from pathlib import Path
from typing import Any

from orchestrator.files import write_if_changed
from orchestrator.hook.base_dialect import Dialect
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.described import Described
from orchestrator.hook.dialects import DIALECTS
from orchestrator.settings.schema import Agent, Settings


def with_hooks(settings: Settings) -> list[str]:
    """The hosts that `install` can set up, the shipped ones first."""
    return list(dict.fromkeys([*DIALECTS, *(name for name, each in settings.agents.items() if each.hooks)]))


def dialect(name: str, agent: Agent) -> Dialect:
    return DIALECTS.get(name) or Described(_description(agent))


def write(data_dir: DataDir, settings: Settings) -> None:
    own = {name: agent for name, agent in settings.agents.items() if name not in DIALECTS}
    dialects = {name: _description(agent) for name, agent in own.items() if agent.hooks}
    variables = {variable for agent in settings.agents.values() for variable in agent.account_env}
    variables |= {home for each in own.values() if each.transcripts and (home := each.transcripts.home_env)}
    write_if_changed(Path(data_dir.dialects), json.dumps(dialects))
    write_if_changed(Path(data_dir.account_variables), json.dumps({"names": sorted(variables)}))


def _description(agent: Agent) -> dict[str, Any]:
    if agent.hooks is None:
        return {}
    replies = {name: json.loads(text) for name, text in agent.hooks.replies.items()}
    return agent.hooks.model_dump(exclude={"file", "events"}) | {"replies": replies}
