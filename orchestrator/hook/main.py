"""`afterword-hook TOOL [--data FOLDER] [--config FILE]`: reads one event from stdin, and always exits 0."""

from __future__ import annotations

import json
import os
import select
import sys
import time

from orchestrator.hook import injection, notices
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.dialects import Event, dialect_of
from orchestrator.hook.environment import PRIVATE_VARIABLE, is_private, provider_environment
from orchestrator.hook.json_files import key, read, write
from orchestrator.hook.repository import project_root, working_tree
from orchestrator.hook.state import State
from orchestrator.hook.wake import Errand, take_in_edits, wake

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from orchestrator.hook.json_files import Json
    from orchestrator.hook.snapshot_shape import Snapshot

_STDIN_SECONDS = 0.8  # Codex allows the last hook of a session one second.
_EARLY_SECONDS = 300  # Codex reports the end of a session a minute late, and then it has to be read.
_SELF_TEST_SECONDS = 15
_MAX_PAYLOAD_BYTES = 16_000_000


class _Hook:
    """One run of the hook. `start`, `prompt`, `turn` and `end` each return whether to wake the worker."""

    def __init__(self, host: str, data_dir: DataDir) -> None:
        self.host, self.data_dir = host, data_dir
        self.dialect = dialect_of(host)
        self.environment = provider_environment()
        self.reply: Json = {}
        self.context = ""  # For the model.
        self.notice = ""  # For the user.
        self.lacks_marker = is_private()
        # The worker that this hook may wake serves other sessions too.
        os.environ.pop(PRIVATE_VARIABLE, None)

    def handle(self, payload: Json) -> None:
        event = self.event = Event(self.dialect, payload)
        if self.lacks_marker and not event.is_self_test:
            self.attempt(self.mark_private)
        self.cwd = event.cwd or os.getcwd()
        if event.kind is None or event.is_from_subagent or self.data_dir.is_agents_folder(self.cwd):
            return
        tree = working_tree(self.cwd)
        self.root = project_root(tree)
        self.trees = (tree, self.root)
        self.state = State(self.data_dir, self.host, event.session_id, event.transcript)
        if event.is_self_test:
            self.self_test()
            return
        steps = {"start": self.start, "prompt": self.prompt, "turn": self.turn, "end": self.end}
        wakes = steps[event.kind]()
        if wakes or read(self.data_dir.due(self.environment)).get("at", float("inf")) <= time.time():
            self.attempt(lambda: wake(self.data_dir, self.environment))

    def mark_private(self) -> None:
        transcript = self.event.transcript and os.path.realpath(self.event.transcript)
        for name in filter(None, (self.event.session_id, transcript)):
            marker = self.data_dir.private(name)
            os.makedirs(os.path.dirname(marker), mode=0o700, exist_ok=True)
            os.close(os.open(marker, os.O_WRONLY | os.O_CREAT, 0o600))
        self.lacks_marker = False

    def current_snapshot(self) -> Snapshot:
        """The snapshot, rebuilt first if need be. A rule that the user has just deleted must not be given."""
        snapshot = injection.load(self.data_dir, self.root)
        if not injection.is_outdated(self.data_dir, snapshot):
            return snapshot
        self.attempt(lambda: take_in_edits(self.data_dir, self.root))
        return injection.load(self.data_dir, self.root)

    def start(self) -> bool:
        dialect, event = self.dialect, self.event
        snapshot = self.current_snapshot()
        if event.source in dialect.continuing_sources:
            earlier_id = dialect.parent_id(self.state) or event.session_id
            self.state.continue_from(earlier_id, in_its_transcript=dialect.resumes_in_earlier_transcript)
        else:
            self.state.values = {}
        if dialect.is_attended():
            self.notice = notices.notice(self.data_dir, self.root, snapshot)
            self.update_reply()
        if dialect.injects_at_start:
            self.give(snapshot, was_compacted=event.source == dialect.compacted_source)
        self.state.values["awaits_prompt"] = True
        self.state.values["started_at"] = time.time()
        self.attempt(self.state.save)
        self.spool("start")
        return True

    def prompt(self) -> bool:
        values = self.state.values
        saved_values = values.copy()
        # Early prompts also bring what the session before this one has taught meanwhile.
        is_first = values.pop("awaits_prompt", False)
        is_early = is_first or 0 <= time.time() - values.get("started_at", 0) < _EARLY_SECONDS
        was_compacted = self.dialect.context_was_dropped(self.state)
        if was_compacted:
            values["given"] = []
        snapshot = injection.load(self.data_dir, self.root)
        if is_early or not (self.dialect.injects_at_start or values.get("given")):
            self.give(snapshot, was_compacted=was_compacted)
        if snapshot.get("per_prompt"):
            self.attempt(lambda: self.add_matches(snapshot))
        if values != saved_values:
            self.attempt(self.state.save)
        return False

    def give(self, snapshot: Snapshot, *, was_compacted: bool) -> None:
        """Inject what the conversation lacks, and after a compaction its own record."""
        recap = injection.recap(self.data_dir, snapshot, self.event.session_id) if was_compacted else ""
        unseen = injection.unseen(snapshot, self.state, self.trees, self.host, len(recap.encode()))
        self.inject(unseen + recap)

    def add_matches(self, snapshot: Snapshot) -> None:
        room = snapshot["max_bytes"] - len(self.context.encode())
        text, ids = injection.matching(
            self.data_dir, snapshot, self.state, self.trees, self.event.prompt, room, self.host
        )
        self.inject(text, matched=ids)

    def turn(self) -> bool:
        turns = self.state.values["turns"] = self.state.values.get("turns", 0) + 1
        self.attempt(self.state.save)
        is_due = turns % injection.every_n_turns(self.data_dir, self.root) == 0
        self.spool("turns" if is_due else "turn")
        return is_due

    def end(self) -> bool:
        self.spool("end")
        return True

    def self_test(self) -> None:
        """Prove to `doctor` that work can be queued, a worker started and memory read."""
        probe = f"{self.data_dir.spool(self.environment)}/self-test"
        try:
            write(probe, {})
            os.unlink(probe)
            with Errand("self_test", self.data_dir) as worker:
                worker.ends_within(_SELF_TEST_SECONDS)
            outcome = worker.last_line
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
        self.reply = {
            "data": self.data_dir.folder,
            "worker": outcome,
            "context": injection.compose(injection.load(self.data_dir, self.root), self.trees)[0],
        }

    def inject(self, text: str, **more: object) -> None:
        if text:
            self.context += text
            self.update_reply()
            self.spool("injected", bytes=len(text.encode()), source=self.event.source or "prompt", **more)

    def update_reply(self) -> None:
        """Put what has been gathered into the reply, which is printed even if a later step fails."""
        self.reply = self.dialect.reply(self.event, self.context, self.notice)

    def spool(self, kind: str, **more: object) -> None:
        if self.lacks_marker:  # The worker would take a private session for any other.
            return
        event = self.event
        self.attempt(
            lambda: self.data_dir.add_to_spool(
                self.environment,
                kind,
                self.host,
                event.session_id,
                event.transcript,
                self.cwd,
                self.root,
                **more,
            )
        )

    def attempt(self, step: Callable[[], object]) -> None:
        """Run a step. If it fails, that is logged where possible, and the others still run."""
        try:
            step()
        except Exception as error:
            reason = os.strerror(error.errno or 0) if isinstance(error, OSError) else type(error).__name__
            record = {"kind": "failed", "tool": self.host, "at": time.time(), "reason": reason}
            try:
                write(
                    f"{self.data_dir.spool(self.environment)}/{key(self.host + reason)}-failed.json", record
                )
            except OSError:
                return


def _payload() -> Json:
    data = b""
    deadline = time.monotonic() + _STDIN_SECONDS
    while (
        len(data) < _MAX_PAYLOAD_BYTES and select.select([0], [], [], max(0, deadline - time.monotonic()))[0]
    ):
        if not (more := os.read(0, 1 << 20)):
            break
        data += more
    payload = json.loads(data.decode("utf-8-sig", "replace"))
    return payload if isinstance(payload, dict) else {}


def _run(host: str, options: dict[str, str]) -> None:
    if "--data" in options:
        # The line may reach the data through a home folder that is a link. Commands use the real path.
        data = os.path.realpath(options["--data"])
        inside = f"{options['--data']}/config.yaml"
        data_dir = DataDir(data, None if options.get("--config", inside) == inside else options["--config"])
    else:
        data_dir = DataDir.locate()
    os.umask(0o077)
    hook = _Hook(host, data_dir)
    hook.attempt(lambda: hook.handle(_payload()))
    if hook.reply:
        with open(1, "w", closefd=False) as stdout:
            stdout.write(json.dumps(hook.reply))


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0].startswith("-"):
        print(f"{__doc__}\nThe tools call it for you, after `afterword install`.", file=sys.stderr)
    elif not os.environ.get("AFTERWORD_INTERNAL"):
        try:
            _run(arguments[0], dict(zip(arguments[1::2], arguments[2::2], strict=False)))
        except (Exception, KeyboardInterrupt):
            return
