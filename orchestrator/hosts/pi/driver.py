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
_OUT_OF_REACH = re.compile("Unknown provider|at another address")  # pi's words, and our extension's.


class PiDriver(Driver):
    uses_session_model = True
    placeholder = "extension_file"

    def prepare(self, launch: Launch) -> None:
        endpoint = None
        # pi serves many providers, and its default one may never have seen this session.
        if launch.session and launch.session.model and not launch.command.model:
            provider, _, model = launch.session.model.partition("/")
            endpoint = launch.session.endpoint
            launch.required.append([["--provider", provider, "--model", model]])
        file = launch.scratch / "launch.js"
        tools = _FILE_TOOLS if launch.writes else ()
        text = render(
            "pi/launch.js",
            tools=tools,
            tally_file=str(_tally_file(launch)),
            max_answers=_MAX_ANSWERS,
            endpoint=endpoint,
        )
        write_atomically(file, text)
        launch.placeholders[self.placeholder] = str(file)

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
            reason="no_model" if _OUT_OF_REACH.search(finished.stderr) else None,
            was_answered=bool(tally.get("answers")),
        )


def _tally_file(launch: Launch) -> Path:
    return launch.scratch / "tally.json"
