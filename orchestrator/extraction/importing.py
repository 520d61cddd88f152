"""Taking in stage-1 outputs that were made elsewhere."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from orchestrator.errors import UsageError
from orchestrator.memory import rollouts
from orchestrator.memory.pages import without_citations
from orchestrator.memory.paths import with_paths
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import claims, erasure, events, facts, jobs, projects, sessions, transcripts
from orchestrator.store.facts import Claim, Fact, Quote
from orchestrator.store.sessions import IMPORTED
from orchestrator.text.markdown import top_level_blocks
from orchestrator.text.plain import clean, decode_saved, digest, one_line, parse_time, shorten
from orchestrator.text.redaction import redact

MAX_FILE_BYTES = 200_000_000
MAX_SUMMARY_CHARACTERS = 20_000
MAX_FACT_CHARACTERS = 4000


def _time(value: object) -> float | None:
    if value in (None, ""):
        return None
    if (seconds := parse_time(value)) is None:
        raise ValueError("must be Unix seconds or ISO 8601, such as 2026-03-01T12:00:00Z")
    return seconds


def _thread_id(value: object) -> object:
    return one_line(str(value)) if isinstance(value, str | int) else value


_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]


class Stage1Output(BaseModel):
    thread_id: Annotated[str, BeforeValidator(_thread_id), Field(min_length=1, max_length=500)]
    rollout_summary: _Text
    raw_memory: _Text
    source_updated_at: Annotated[float | None, BeforeValidator(_time)] = None
    generated_at: Annotated[float | None, BeforeValidator(_time)] = None


@dataclass
class Imported:
    sessions: int = 0
    new_facts: int = 0
    problems: list[str] = field(default_factory=list)


def import_file(memory: ProjectMemory, path: Path, *, dry_run: bool) -> Imported:
    """Import the outputs in a file. One that is malformed is reported, and the others are taken."""
    result = Imported()
    outputs = []
    for place, value in _values(_read(path), result.problems):
        try:
            outputs.append(Stage1Output.model_validate(value))
        except ValidationError as error:
            first = error.errors()[0]
            problem = (
                f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}"
                if first["loc"]
                else "not an object"
            )
            result.problems.append(f"{place}: {problem}")
    if result.problems and not outputs:
        raise UsageError(
            f"{path} holds no stage-1 output ({result.problems[0]}). It needs one JSON object a line, with "
            "thread_id, rollout_summary and raw_memory. For a transcript, use `afterword run PATH`."
        )
    result.new_facts = store(memory, outputs, dry_run=dry_run)
    result.sessions = len({output.thread_id for output in outputs})
    return result


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path} is over 200 MB. Split it, and import the parts.")
    return decode_saved(data)


def _values(text: str, problems: list[str]) -> Iterator[tuple[str, object]]:
    """Each value with its place, from JSON Lines or from one JSON document."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        pass
    else:
        values = document if isinstance(document, list) else [document]
        yield from ((f"item {number}", value) for number, value in enumerate(values, 1))
        return
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if line := line.strip("\ufeff \t\x1a"):
            try:
                yield f"line {number}", json.loads(line)
            except (ValueError, RecursionError):
                problems.append(f"line {number}: not valid JSON")


def store(
    memory: ProjectMemory,
    outputs: list[Stage1Output],
    *,
    dry_run: bool,
    host: str | None = None,
    user_wide: bool = False,
) -> int:
    """Store outputs as facts that await consolidation. Returns how many are new.

    `host` is the one from whose own memory they came, if any.
    """
    db, project_id = memory.db, memory.project.id
    new = 0
    hidden = transcripts.forgotten_turns(db, project_id)
    for output in outputs:
        if erasure.is_session_forgotten(db, output.thread_id):
            continue
        at = output.source_updated_at or output.generated_at or time.time()
        stated = [
            replace(claim, fact=with_paths(claim.fact, [memory.project.root]))
            for claim in _claims(output, at, host, user_wide=user_wide)
        ]
        if dry_run:
            new += len({claim.fact.id for claim in stated if not facts.get(db, project_id, claim.fact.id)})
            continue
        summary = shorten(redact(clean(output.rollout_summary)).strip(), MAX_SUMMARY_CHARACTERS)
        with db.transaction():
            projects.register(db, memory.project)
            known = sessions.find(db, project_id, output.thread_id)
            if (known is None or at >= known.active_at) and _place(output) not in hidden:
                sessions.add_summary(
                    db,
                    project_id,
                    output.thread_id,
                    IMPORTED,
                    "",
                    sessions.Summary(IMPORTED, summary, at, at),
                )
            added = sum(claims.record(db, project_id, claim) for claim in stated)
            if added:
                jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
        rollouts.write(memory, output.thread_id)
        new += added
    if new and not dry_run:
        events.add(db, project_id, "imported", {"sessions": len(outputs), "new": new})
    return new


def _place(output: Stage1Output) -> int:
    """The key that stands for a turn, of which an imported session has none."""
    return digest(f"import {output.thread_id}")


def _claims(output: Stage1Output, at: float, host: str | None, *, user_wide: bool) -> Iterator[Claim]:
    """A claim for each block of an output's text."""
    place = _place(output)
    for block in top_level_blocks(redact(clean(output.raw_memory))):
        whole = without_citations(block)
        for start in range(0, len(whole), MAX_FACT_CHARACTERS):
            text = whole[start : start + MAX_FACT_CHARACTERS].strip()
            if any(character.isalnum() for character in text):
                fact = Fact(facts.fact_id(text), "reference", text, IMPORTED, at, thread_id=output.thread_id)
                fact = replace(fact, native=host, scope="global" if user_wide else "project")
                yield Claim(fact, place, (Quote(text, IMPORTED, place),))
