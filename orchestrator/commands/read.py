"""`read`: a transcript as a model would see it."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from orchestrator.errors import UsageError
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.homes import Homes
from orchestrator.hosts.keepers import Keepers
from orchestrator.settings.schema import Settings
from orchestrator.transcripts.condense import condense, shown
from orchestrator.transcripts.model import Turn


class TranscriptReport(TypedDict):
    tool: str | None
    thread_id: str
    cwd: str | None
    turns: list[object]  # Each as a prompt holds it.
    skipped: dict[str, int]


@dataclass(frozen=True)
class Reading:
    report: TranscriptReport
    turns: list[Turn]
    is_empty: bool
    damage: str  # What was skipped, in words.


def read(path: Path, settings: Settings, data_dir: DataDir) -> Reading:
    address, keepers = os.path.realpath(path), Keepers(settings, data_dir)
    origin = Homes(settings).holding(address)
    if keepers.status(address, origin) is None and not path.is_file():
        raise UsageError(f"{path} is not a file. Name one transcript.")
    needs_its_host = origin and (keepers.converts(origin.host) or not path.is_file())
    transcript = keepers.open(address, origin if needs_its_host else None)
    header, turns = transcript.header, list(condense(transcript.turns()))
    report = TranscriptReport(
        tool=header.host or None,
        thread_id=header.thread_id,
        cwd=header.cwd,
        turns=[shown(turn) for turn in turns],
        skipped=transcript.damage.counts,
    )
    return Reading(report, turns, header.kind == "empty", str(transcript.damage))
