"""A session that fires our hook in this process, which is many times quicker than through its line."""

import json
import os
from unittest import mock

from orchestrator.hook import main
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.run import Run
from orchestrator.worker import refresh


def fire(world, host, payload):
    """The hook's reply to a payload."""
    run = Run(host, DataDir(str(world.data)))
    with (
        mock.patch("orchestrator.hook.wake.wake"),
        mock.patch("orchestrator.hook.wake.take_in_edits", _edits),
    ):
        main.handle(run, json.loads(json.dumps(payload)))
    return run.reply


class Pane:
    """An open session. Each method returns the entries that it is told. No worker is started."""

    def __init__(self, world, host="claude", cwd=None):
        self.world, self.host = world, host
        self.session = world.session(tool=host, cwd=cwd)
        self.text = ""  # All of the last injection.

    def fire(self, event, **fields):
        about = {
            "session_id": self.session.thread_id,
            "cwd": self.session.cwd,
            "transcript_path": str(self.session.path),
        }
        return fire(self.world, self.host, {"hook_event_name": event, **about, **fields})

    def told(self, event, **fields):
        reply = self.fire(event, **fields)
        self.text = reply.get("hookSpecificOutput", reply).get("additionalContext", "")
        return [line[2:] for line in self.text.splitlines() if line.startswith("- ")]

    def starts(self, source="startup", **fields):
        return self.told("SessionStart", source=source, **fields)

    def prompts(self, prompt="go on"):
        return self.told("UserPromptSubmit", prompt=prompt)

    def runs(self, command, output="", **fields):
        about = {"tool_input": {"command": command}, "tool_response": {"stdout": output}}
        return self.told("PostToolUse", tool_name="Bash", **about, **fields)

    def reads(self, path, content="", tool="Read", **fields):
        about = {"tool_input": {"file_path": str(path)}, "tool_response": {"file": {"content": content}}}
        return self.told("PostToolUse", tool_name=tool, **about, **fields)

    def is_stopped(self, command):
        return bool(self.fire("PreToolUse", tool_name="Bash", tool_input={"command": command}))

    def grows_old(self):
        """Let its first prompt and its first minutes pass."""
        self.prompts()
        for file in self.world.data.glob("sessions/*.json"):
            file.write_text(json.dumps(json.loads(file.read_text()) | {"started_at": 0}))
        return self


def _edits(data_dir, root, **_):
    refresh.main(data_dir.folder, data_dir.settings_file, os.fspath(root))
