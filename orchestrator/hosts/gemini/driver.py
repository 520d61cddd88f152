"""Driving Gemini CLI."""

import glob
import re
import uuid
from dataclasses import replace

from orchestrator.files import write_if_changed
from orchestrator.hosts.driver import Driver, Finished, Launch, Reply, failure, total
from orchestrator.jobs.leftovers import Leftover
from orchestrator.text.embedded_json import last_object
from orchestrator.text.templates import json_line, render

# Relative, because --policy splits its value at commas and silently skips a file that is not there.
_POLICY_FILE = ".gemini/policy.toml"
_RETRY = re.compile(r"^Attempt \d+ failed.*", re.M)


class GeminiDriver(Driver):
    def prepare(self, launch: Launch) -> None:
        # The CLI expands @path and mangles the text around it. Outside text is always JSON here.
        launch.prompt = launch.prompt.replace("@", "\\u0040")
        work = re.escape(json_line(str(launch.cwd))[1:-1]) if launch.writes else None
        write_if_changed(launch.cwd / _POLICY_FILE, render("gemini/policy.toml", work=work))
        write_if_changed(launch.cwd / ".gemini/settings.json", render("gemini/settings.json"))
        launch.placeholders |= {"policy_file": _POLICY_FILE, "session_id": str(uuid.uuid4())}

    def leftovers(self, launch: Launch, argv: list[str]) -> list[Leftover]:
        """The session that the launch is saved as. No flag prevents that."""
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

    def read(self, launch: Launch, finished: Finished) -> Reply:
        result = last_object(finished.stdout, "response") if finished.code == 0 else None
        if result is None:
            return replace(_failure(finished), tokens=_saved_tokens(launch))
        models = result.get("stats", {}).get("models", {})
        tokens = sum(total(model.get("tokens"), "total") or 0 for model in models.values()) or None
        if problem := result.get("error"):
            return Reply(tokens=tokens, error=f"{problem.get('message')} ({problem.get('type')})")
        if not result["response"] and not models:
            return Reply(tokens=0, error="sent no request, which it does when a prompt is too long")
        return Reply(str(result["response"]).replace("\\\\u0040", "@"), tokens)


def _failure(finished: Finished) -> Reply:
    if finished.end == "timeout":  # Its last words are then about our signal.
        retries = _RETRY.findall(finished.stderr)
        return failure(finished, retries[-1] if retries else "no answer")
    problem = (last_object(finished.stderr, "error") or {}).get("error")
    if not isinstance(problem, dict):
        return failure(finished)
    code = problem.get("code")
    status = code if isinstance(code, int) and code >= 400 else None
    return replace(failure(finished, str(problem.get("message", ""))), status=status)


def _saved_tokens(launch: Launch) -> int | None:
    """The tokens that the saved session counts. A failed run prints none."""
    if launch.agent.transcripts is None:
        return None
    pattern = f".gemini/tmp/*/chats/session-*-{launch.placeholders['session_id'][:8]}.jsonl"
    file = next(launch.agent.transcripts.folder().glob(pattern), None)
    if file is None:
        return None
    records = (last_object(line, "id", "tokens") for line in file.read_text("utf-8", "replace").split("\n"))
    by_message = {record["id"]: total(record["tokens"], "total") or 0 for record in records if record}
    return sum(by_message.values())
