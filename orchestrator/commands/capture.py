"""`capture`: queueing one transcript, as the hook at a session's end would."""

import json
import os
import tempfile
import uuid
from dataclasses import replace
from pathlib import Path
from typing import IO, Literal, TypedDict

from orchestrator.commands.opening import project_of
from orchestrator.errors import JobError, UsageError
from orchestrator.files import write_atomically
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.environment import is_private, provider_environment
from orchestrator.hook.wake import wake
from orchestrator.hosts import registry
from orchestrator.hosts.api import transcript as submitted
from orchestrator.hosts.converter import MAX_BYTES, Converter
from orchestrator.hosts.reader import open_transcript
from orchestrator.settings import for_hooks
from orchestrator.settings.loading import Config
from orchestrator.settings.schema import Agent
from orchestrator.text.plain import clean
from orchestrator.text.redaction import redact
from orchestrator.transcripts.records import Source
from orchestrator.transcripts.transcript import Transcript

Skipped = Literal["own_session", "private", "capture_disabled", "empty", "subagent"]


class Captured(TypedDict):
    status: Literal["queued", "skipped"]
    reason: Skipped | None


def capture(
    data_dir: DataDir, config: Config, host: str, session: Path | IO[bytes], folder: Path
) -> Captured:
    """Queue a file, which is read later where it lies, or a copy of what a stream holds.

    `folder` is where the session ran, unless it says so itself.
    """
    agents = config.general.agents
    if host not in agents:
        raise UsageError(f"{host!r} is not in your settings. Add agents.{host}, or use {', '.join(agents)}.")
    if os.environ.get("AFTERWORD_INTERNAL"):  # We have launched the wrapper that calls us.
        return Captured(status="skipped", reason="own_session")
    if is_private():
        if isinstance(session, Path):  # Or a search of its home would find it.
            data_dir.mark_private(os.path.realpath(session))
        return Captured(status="skipped", reason="private")
    cwd = os.path.realpath(folder)
    if not isinstance(session, Path):
        transcript = _open_stream(host, agents[host], session)
        if reason := _reason_to_keep_no_copy(data_dir, config, transcript, cwd):
            return Captured(status="skipped", reason=reason)
        session = _copy(data_dir, transcript, cwd)
    for_hooks.write(data_dir, config.general)  # It has a part in the spool's name.
    spool, root = provider_environment(data_dir), project_of(data_dir, cwd).root
    data_dir.add_to_spool(spool, "named", host, "", os.path.abspath(session), cwd, root)
    if go_between := wake(data_dir, spool):
        os.waitpid(go_between, 0)
    return Captured(status="queued", reason=None)


def _open_stream(host: str, agent: Agent, stream: IO[bytes]) -> Transcript:
    if (record := registry.host(host)).provider_variable or record.driver.uses_session_model:
        raise UsageError(f"A copy would not tell which provider may read a session of {host}. Name its file.")
    source = Source(Path(host), content=(content := stream.read(MAX_BYTES + 1)))
    if len(content) > MAX_BYTES:
        raise UsageError(f"The input is over {MAX_BYTES // 1_000_000} MB. Save it, and name the file.")
    name = str(source.path)
    try:
        if content and agent.transcripts and agent.transcripts.convert:
            with tempfile.NamedTemporaryFile() as file:
                file.write(content)
                file.flush()
                name = file.name
                source = replace(Converter(host, agent.transcripts).source(name, ""), path=source.path)
        return open_transcript(source)
    except JobError as error:
        raise JobError(error.reason, str(error).replace(name, "The input", 1)) from None


def _reason_to_keep_no_copy(
    data_dir: DataDir, config: Config, transcript: Transcript, cwd: str
) -> Skipped | None:
    header = transcript.header
    if header.kind == "empty" or header.kind == "subagent":
        return header.kind
    if os.path.exists(data_dir.private(header.thread_id)):
        return "private"
    cwd = header.cwd or cwd
    return None if config.captures(project_of(data_dir, cwd), cwd) else "capture_disabled"


def _copy(data_dir: DataDir, transcript: Transcript, cwd: str) -> Path:
    """Keep the turns until they are read, as the API does: without secrets, and in reach of `forget`."""
    header = transcript.header
    records = [
        {"afterword_session": header.thread_id, "cwd": header.cwd or cwd},
        *(submitted.record_of(replace(turn, text=redact(clean(turn.text)))) for turn in transcript.to_copy()),
    ]
    file = data_dir.submitted / f"{uuid.uuid4()}.jsonl"
    lines = "".join(json.dumps(record) + "\n" for record in records)
    write_atomically(file, lines + submitted.END, durable=True)
    return file
