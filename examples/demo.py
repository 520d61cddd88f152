"""`make run`: the whole idea in a few seconds. It uses a scratch home and no model."""

import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAMS = Path(sys.executable).parent
SESSIONS = Path(__file__).resolve().with_name("sessions")


def demo(home: Path) -> None:
    project = home / "shop"
    project.mkdir()
    environment = {"HOME": str(home), "AFTERWORD_HOME": str(home / "data"), "PATH": "", "LANG": "C.UTF-8"}

    def run(program: str, *arguments: str, stdin: str = "") -> str:
        command = [str(PROGRAMS / program), *arguments]
        done = subprocess.run(
            command, input=stdin, cwd=project, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def show(*arguments: str) -> None:
        print(f"$ {shlex.join(['afterword', *arguments])}\n{run('afterword', *arguments)}")

    run("afterword", "install", "claude")
    run("afterword", "run", str(SESSIONS), "--agent", "builtin", "--project", str(project))
    print("1. Sessions of Claude Code, Codex and Gemini CLI have been read into one memory.\n")
    show("show", "memory://root/MEMORY.md")

    print("2. Each entry has a receipt.\n")
    show("why", "commit")

    print("3. A rule can have a check.\n")
    [rule] = json.loads(run("afterword", "search", "commit", "--limit", "1", "--json"))
    show("enforce", rule["id"], "--command", "git commit", "--yes")

    command = "git add -A && git commit -m wip"
    event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    reply = json.loads(run("afterword-hook", "claude", stdin=json.dumps(event)))
    print(f"4. An agent tries `{command}`. The hook denies it, and says:\n")
    print(reply["hookSpecificOutput"]["permissionDecisionReason"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        demo(Path(folder).resolve())
