"""Finding the files of a Codex thread that was rewound.

A rewind starts a new file of the same thread, which says up to where the earlier ones count.
"""

import glob
import math
from dataclasses import dataclass
from pathlib import Path

from orchestrator.transcripts.content import mapping
from orchestrator.transcripts.records import Source


@dataclass(frozen=True)
class Part:
    source: Source
    rewound_from: float = math.inf  # The ordinal of its first record that was taken back.


def thread_parts(source: Source, thread_id: str) -> list[Part]:
    """The thread's files up to this one, oldest first."""
    paths = sorted({source.path, *_files_of_thread(source.path, thread_id)}, key=lambda path: path.name)
    sources = [source if path == source.path else Source(path) for path in paths]
    cuts = [_kept_ordinals(each, thread_id) for each in sources] if len(sources) > 1 else [math.inf]
    own = paths.index(source.path)
    first = max((place for place in range(own + 1) if cuts[place] == math.inf), default=0)
    return [Part(sources[place], min(cuts[place + 1 :], default=math.inf)) for place in range(first, own + 1)]


def _files_of_thread(path: Path, thread_id: str) -> list[Path]:
    name = f"rollout-*-{glob.escape(thread_id)}"
    if "/" in thread_id or not path.match(f"{name}*"):
        return []
    is_filed_by_date = path.match("sessions/*/*/*/*")
    folder, below = (path.parents[3], "*/*/*/") if is_filed_by_date else (path.parent, "")
    return [file for file in folder.glob(f"{below}{name}[._]*") if file.is_file()]


def _kept_ordinals(source: Source, thread_id: str) -> float:
    """How many records of the thread a file takes over; infinite if it does not continue one."""
    meta = mapping(next(Source(source.path).scan(), {}).get("payload"))
    end = mapping(meta.get("history_base")).get("end_ordinal_exclusive")
    is_rewind = f"{thread_id}_" in source.path.name and meta.get("id") == thread_id
    return end if is_rewind and isinstance(end, int) else math.inf
