"""Driving Gemini CLI."""

import glob
import re
import uuid

from orchestrator.agents.driver import Driver, Launch, Reply, failure, total
from orchestrator.agents.guarded import Finished
from orchestrator.agents.leftovers import Leftover
from orchestrator.agents.replies import last_object
from orchestrator.files import write_if_changed
from orchestrator.prompts import json_line, render

# Relative, because --policy splits its value at commas and silently skips a file that is not there.
_POLICY_FILE = ".gemini/policy.toml"


class GeminiDriver(Driver):
    def prepare(self, launch: Launch) -> None:
        # The CLI expands @path and mangles the text around it. Outside text is always JSON here.
        launch.prompt = launch.prompt.replace("@", "\\u0040")
        work = re.escape(json_line(str(launch.cwd))[1:-1]) if launch.writes else None
        write_if_changed(launch.cwd / _POLICY_FILE, render("gemini/policy.toml", work=work))
        write_if_changed(launch.cwd / ".gemini/settings.json", render("gemini/settings.json"))
        launch.placeholders |= {"policy_file": _POLICY_FILE, "session_id": str(uuid.uuid4())}

    def leftovers(self, launch: Launch, argv: list[str]) -> list[Leftover]:
        """Every call is saved as a session, and no flag prevents it."""
        if launch.agent.transcripts is None:
            return []
        session = launch.placeholders["session_id"]
        named = session[:8] if session in argv else ""
        return [
            Leftover(
                folders=glob.escape(str(launch.agent.transcripts.folder())) + "/.gemini/tmp/*",
                label=".project_root",
                owner=str(launch.cwd),
                patterns=[f"chats/session-*-{named}*", "logs.json", f"*/*{session}*", session],
            )
        ]

    def read(self, finished: Finished) -> Reply:
        result = last_object(finished.stdout, "response") if finished.code == 0 else None
        if result is None:
            problem = (last_object(finished.stderr, "error") or {}).get("error")
            return failure(finished, str(problem.get("message", "")) if isinstance(problem, dict) else "")
        models = result.get("stats", {}).get("models", {})
        tokens = sum(total(model.get("tokens"), "total") or 0 for model in models.values()) or None
        if problem := result.get("error"):
            return Reply(tokens=tokens, error=f"{problem.get('message')} ({problem.get('type')})")
        if not result["response"] and not models:
            return Reply(tokens=0, error="sent no request, which it does when a prompt is too long")
        return Reply(str(result["response"]).replace("\\\\u0040", "@"), tokens)
