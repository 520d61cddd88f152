"""A user's machine in a scratch folder."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

import psutil
import typer.main
import yaml

from orchestrator.cli.main import main
from orchestrator.hosts.registry import host
from orchestrator.project import Project
from tests.support import sessions
from tests.support.hosts import hooks_file

REPOSITORY = Path(__file__).resolve().parents[2]
AFTERWORD = str(Path(sys.executable).with_name("afterword"))
EXTRACT_OPENING = (REPOSITORY / "templates/extract.md").read_text()[:30]
PARENT_OF_KERNEL_THREADS = 2
_get_command_once = cache(typer.main.get_command)  # Building all commands takes longer than running most.


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


class World:
    def __init__(self, folder):
        self.folder = folder
        self.home, self.data, self.tmp, self.bin, self.project = (
            folder / name for name in ("home", "data", "tmp", "bin", "shop")
        )
        self.agent_dir = folder / "agent"
        for each in (self.home, self.tmp, self.bin, self.project, self.agent_dir):
            each.mkdir()
        self.settings = {}
        self._started = []
        self._older_pids = set(psutil.pids())
        self._clock = time.time() - 7200

    def afterword(self, *arguments):
        """Run a command in this process, which is several times quicker than starting one."""
        out, err = io.StringIO(), io.StringIO()
        umask = os.umask(0o022)
        code = 0
        with (
            mock.patch("typer.main.get_command", _get_command_once),
            mock.patch("sys.argv", ["afterword", *map(str, arguments)]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as exit_:
                code = exit_.code
            finally:
                os.umask(umask)
        assert "internal error" not in err.getvalue(), err.getvalue() + (self.data / "crash.log").read_text()
        return Ran(code, out.getvalue(), err.getvalue())

    def json(self, *arguments):
        return self.afterword(*arguments, "--json").json

    def spawn(self, *arguments):
        process = subprocess.Popen(
            [AFTERWORD, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self._started.append(process)
        return process

    def hook_command(self, tool):
        """The line that `install` wrote."""
        return host(tool).find_hooks(hooks_file(tool, self.home).read_text())[-1].command

    def fire(self, event, session=None, tool="claude", **payload):
        """Fire an installed hook as its tool would. Returns what it printed."""
        about = {"hook_event_name": event, "session_id": "none", "cwd": str(self.project)}
        if session:
            tool = type(session).__name__.lower()
            about |= {
                "session_id": session.thread_id,
                "cwd": session.cwd,
                "transcript_path": str(session.path),
            }
        done = subprocess.run(
            self.hook_command(tool),
            shell=True,
            input=json.dumps(about | payload),
            capture_output=True,
            text=True,
        )
        return json.loads(done.stdout or "{}")

    def injected(self, event="SessionStart", session=None, **payload):
        reply = self.fire(event, session, **payload)
        return reply.get("hookSpecificOutput", reply).get("additionalContext", "")

    def settle(self):
        """Wait until the worker has left by itself."""
        wait_for(lambda: not self.processes(), seconds=120)

    def configure(self, **sections):
        _merge(self.settings, sections)
        self.data.mkdir(mode=0o700, exist_ok=True)
        (self.data / "draft").write_text(yaml.safe_dump(self.settings))
        (self.data / "draft").replace(self.data / "config.yaml")

    def session(self, *turns, tool="claude", cwd=None, **options):
        """Record a session in a tool's home. Each is later than the one before."""
        self._clock += 60
        options.setdefault("start", self._clock)
        return sessions.WRITERS[tool](self.home, cwd or self.project, **options).add(*turns)

    def agent(self, extract=None, consolidate=None, name="fake"):
        """Set up an agent from YAML alone. Each stage runs Python with the names in fake_agent.py."""
        spec = {}
        for stage, code in (("extract", extract or "reply()"), ("consolidate", consolidate or "file_all()")):
            script = self.agent_dir / f"{name}-{stage}.py"
            script.write_text(textwrap.dedent(code))
            runner = Path(__file__).with_name("fake_agent.py")
            spec[stage] = {"argv": [sys.executable, "-S", "-P", str(runner), str(script)]}
        self.configure(agents={name: spec})
        if name == "fake":
            self.configure(extract={"agent": name}, consolidate={"agent": name})

    def prompts(self, stage, name="fake"):
        log = self.agent_dir / f"{name}-{stage}.log"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def root_of(self, directory):
        return self.data / "memory" / Project.containing(directory).id

    @property
    def root(self):
        return self.root_of(self.project)

    @property
    def handbook(self):
        return (self.root / "MEMORY.md").read_text()

    def outputs(self):
        patterns = ("MEMORY.md", "memory_summary.md", "topics/*", "skills/**/*")
        files = [file for pattern in patterns for file in self.root.glob(pattern) if file.is_file()]
        return {str(file.relative_to(self.root)): file.read_bytes() for file in files}

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.data / "afterword.db", timeout=30, isolation_level=None)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query, values)]

    def facts(self):
        return {row["text"]: row for row in self.sql("SELECT * FROM facts")}

    def events(self, event, stage=None):
        found = self.json("log", "--all", "-n", "5000")
        return [each for each in found if each["event"] == event and stage in (None, each.get("stage"))]

    def processes(self):
        """Those that this test started, directly or not: they alone have its scratch home."""
        # One look misses a process that detaches between the listing and the reading.
        return self._look_for_processes() or self._look_for_processes()

    def _look_for_processes(self):
        found = []
        for pid in set(psutil.pids()) - self._older_pids:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                is_ours = _environment_of(process).get("HOME") == str(self.home)
                if is_ours and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def end_processes(self):
        """Returns the command lines of those that should have ended by themselves."""
        for process in self._started:
            process.kill()
            process.communicate()
        with suppress(AssertionError):
            wait_for(lambda: not self.processes(), seconds=10)
            return []
        survivors = []
        for process in self.processes():
            with suppress(psutil.Error):
                survivors.append(process.cmdline())
                process.kill()
        return survivors


def _environment_of(process):
    """While a process starts a program it shows no command line and no environment, so wait for that."""
    with suppress(AssertionError):
        wait_for(lambda: process.cmdline() or process.ppid() == PARENT_OF_KERNEL_THREADS, seconds=2)
    return process.environ()


def _merge(base, overlay):
    for key, value in overlay.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            _merge(base[key], value)
        else:
            base[key] = value


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def files_holding(folder, text):
    files = (file for file in folder.rglob("*") if file.is_file() and not file.is_symlink())
    return sorted(file for file in files if text.encode() in file.read_bytes())


def git(directory, *arguments):
    identity = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "protocol.file.allow=always",
    ]
    command = ["git", *identity, "-C", str(directory), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def make_repository(directory):
    directory.mkdir(parents=True, exist_ok=True)
    git(directory, "init")
    git(directory, "commit", "--allow-empty", "-m", "Start")
    return directory
