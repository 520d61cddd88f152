"""Switching capture off and on for single sessions, as the API does for its own."""

from collections.abc import Iterable

from orchestrator.memory.root import ProjectMemory
from orchestrator.store import capture


def switch_sessions(memory: ProjectMemory, session_ids: Iterable[str], *, on: bool) -> None:
    """Resume or pause all of these sessions, or none if that fails."""
    switch = capture.resume if on else capture.pause
    with memory.db.transaction():
        for session_id in session_ids:
            switch(memory.db, capture.session_scope(session_id))
