"""Driving pi."""

import re
from dataclasses import replace
from pathlib import Path

from orchestrator.files import write_atomically
from orchestrator.hook import json_files
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.text.templates import render

_FILE_TOOLS = ("read", "write", "edit", "ls")
_MAX_ANSWERS = 40
_STATUS = re.compile(r"[45]\d\d\b")  # A provider's error begins with it.


class PiDriver(Driver):
    uses_session_model = True

    def prepare(self, launch: Launch) -> None:
        if not any("{extension_file}" in word for word in launch.command.argv):
            return  # The user's own recipe.
        # pi serves many providers, and its default one may never have seen this session.
        if launch.session_model and not launch.command.model:
            provider, _, model = launch.session_model.partition("/")
            launch.required.append([["--provider", provider, "--model", model]])
        file = launch.scratch / "launch.js"
        tools = _FILE_TOOLS if launch.writes else ()
        text = render(
            "pi/launch.js", tools=tools, tally_file=str(_tally_file(launch)), max_answers=_MAX_ANSWERS
        )
        write_atomically(file, text)
        launch.placeholders["extension_file"] = str(file)

    def read(self, launch: Launch, finished: Finished) -> Reply:
        tally = json_files.read(str(_tally_file(launch)))
        tokens, error = total(tally, "tokens"), str(tally.get("error") or "")
        if finished.code == 0 and not error:
            return Reply(finished.stdout, tokens)
        status = _STATUS.match(error)
        return replace(
            failure(finished, error),
            tokens=tokens,
            status=int(status[0]) if status else None,
            reason="no_model" if "Unknown provider" in finished.stderr else None,
            was_answered=bool(tally.get("answers")),
        )


def _tally_file(launch: Launch) -> Path:
    return launch.scratch / "tally.json"
