"""Finding the branches of a Claude Code transcript that the user rewound.

A rewind leaves no record of its own. The next prompt just names an earlier record as its parent.
"""

from collections.abc import Callable, Iterator

from orchestrator.transcripts.content import string
from orchestrator.transcripts.model import Record
from orchestrator.transcripts.records import Source

_START = ""  # Stands for the prompt before the first.


def rewound_records(source: Source, is_prompt: Callable[[Record], bool]) -> set[str]:
    """The ids of the records on abandoned branches."""
    return _abandoned(source.scan(), is_prompt) if _has_a_fork(source) else set()


def continues_one_branch(source: Source, is_prompt: Callable[[Record], bool]) -> bool:
    """Whether each prompt of a part of the file follows on within that part, and none is a replay."""
    ids: set[str] = set()
    first: Record | None = None
    for record in source.scan():
        first = first or record
        if record is not first and is_prompt(record):
            parent = string(record.get("parentUuid"))
            has_links = bool(parent or first.get("parentUuid"))
            is_replayed = string(record.get("timestamp")) < string(first.get("timestamp"))
            if is_replayed or (has_links and parent not in ids):
                return False
        ids.add(string(record.get("uuid")))
    return True


def _has_a_fork(source: Source) -> bool:
    """Whether two messages share a parent. It parses few lines, and spares most files the full pass."""
    children: dict[str, object] = {}
    for record in source.scan(lambda line: b'"user"' in line and b'"tool_use_id"' not in line):
        if record.get("type") == "user" and "parentUuid" in record and not record.get("isSidechain"):
            own_id = record.get("uuid")
            if children.setdefault(string(record["parentUuid"]), own_id) != own_id:
                return True
    return False


def _abandoned(records: Iterator[Record], is_prompt: Callable[[Record], bool]) -> set[str]:
    """A prompt is abandoned if a later one took its place, and nothing went on below it after that."""
    prompt_of: dict[str, str] = {}  # The nearest prompt at or above each record.
    previous: dict[str, str] = {}  # The prompt that each prompt follows.
    started: dict[str, int] = {}
    last_active: dict[str, int] = {}
    latest = _START
    for place, record in enumerate(records):
        own_id = string(record.get("uuid"))
        if not own_id or own_id in prompt_of or record.get("isSidechain"):
            continue
        parent = string(record.get("parentUuid"))
        # A compaction or a broken line cuts the chain. What follows goes on from the latest prompt.
        is_new_start = not parent and "parentUuid" in record and _is_linked(latest, started, last_active)
        above = prompt_of.get(parent, _START if is_new_start and is_prompt(record) else latest)
        if is_prompt(record):
            previous[own_id], started[own_id], last_active[own_id] = above, place, place
            above = latest = own_id
        elif parent in prompt_of and record.get("type") == "assistant":
            last_active[above] = place
        prompt_of[own_id] = above

    for prompt in reversed(previous):
        last_active[previous[prompt]] = max(last_active.get(previous[prompt], 0), last_active[prompt])
    last_successor = {before: started[prompt] for prompt, before in previous.items()}
    abandoned: set[str] = set()
    for prompt, before in previous.items():
        if before in abandoned or last_active[prompt] < last_successor[before]:
            abandoned.add(prompt)
    return {own_id for own_id, prompt in prompt_of.items() if prompt in abandoned}


def _is_linked(prompt: str, started: dict[str, int], last_active: dict[str, int]) -> bool:
    """Whether an answer names this prompt as its ancestor, which shows that the file keeps its links."""
    return prompt != _START and last_active[prompt] > started[prompt]
