"""Driving Copilot CLI, in a home that holds only the user's login and is removed with the launch."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

from orchestrator.files import make_private_dir, write_atomically
from orchestrator.hook.wake import PYTHON
from orchestrator.hosts.checks import read_setting
from orchestrator.hosts.copilot.account import home_of, stored_login
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.text.templates import render
from orchestrator.transcripts.content import mapping, string
from orchestrator.transcripts.model import Record
from orchestrator.transcripts.records import Source

_NETWORK_SETTINGS = ("proxyUrl", "proxyKerberosServicePrincipal")


class CopilotDriver(Driver):
    placeholder = "own_home"

    def prepare(self, launch: Launch) -> None:
        users, own = home_of(launch.agent, launch.env), make_private_dir(_own_home(launch))
        network = {name: read_setting(users / "settings.json", name) for name in _NETWORK_SETTINGS}
        settings = {name: value for name, value in network.items() if value}
        # Unlike --no-auto-update, this keeps the version that the user runs.
        settings |= {"autoUpdate": False, "ide": {"autoConnect": False}}
        if launch.writes:
            command = shlex.join([*PYTHON, "-m", f"{__package__}.make_folder", str(launch.cwd)])
            settings["hooks"] = {"PreToolUse": [{"type": "command", "matcher": "Write", "command": command}]}
        write_atomically(own / "config.json", json.dumps(stored_login(users)))
        write_atomically(own / "settings.json", json.dumps(settings))
        launch.env["COPILOT_HOME"] = launch.placeholders[self.placeholder] = str(own)
        launch.prompt = f"{render('system.md')}\n{launch.prompt}"  # No flag takes a system prompt.

    def read(self, launch: Launch, finished: Finished) -> Reply:
        """Only the saved session has the tokens and the HTTP status. As JSON, stdout grows a hundredfold."""
        usages = [mapping(data.get("usage")) for data in _saved(launch, "session.usage_record")]
        tokens = sum(total(each, "inputTokens", "outputTokens") or 0 for each in usages) or None
        if finished.code == 0 and finished.end == "exited":
            return Reply(finished.stdout, tokens)
        error = next(reversed(_saved(launch, "session.error")), {})
        status = error.get("statusCode")
        reply = failure(finished, string(error.get("message")))
        return replace(reply, tokens=tokens, status=status if isinstance(status, int) else None)


def _own_home(launch: Launch) -> Path:
    return launch.scratch / "copilot"


def _saved(launch: Launch, kind: str) -> list[Record]:
    """The data of each event of one kind in the launch's session."""
    files = _own_home(launch).glob("session-state/*/events.jsonl")
    records = (record for file in files for record in Source(file).scan(lambda line: kind.encode() in line))
    return [mapping(record.get("data")) for record in records if record.get("type") == kind]
