"""Projects that may be one, where only the user can tell."""

import os
import shlex

from orchestrator.identity import traits
from orchestrator.store import notices, places, projects
from orchestrator.store.database import Database
from orchestrator.store.places import Place
from orchestrator.text.plain import count


def tell_once(db: Database, new: Place) -> None:
    """If a project that starts empty resembles one with memory, name the command that would join them."""
    others = [each for each in places.last_known(db) if each.project_id != new.project_id]
    for other in sorted(others, key=lambda each: (each.path != new.path, -each.since)):
        if (likeness := _likeness(other, new)) and (facts := projects.count_facts(db, other.project_id)):
            if traits.is_gone(other):
                command = f"move {other.project_id} {shlex.quote(new.path)}"
            else:
                command = f"merge {new.project_id} {other.project_id}"
            line = (
                f"This project starts with no memory. {likeness}, and keeps its {count(facts, 'fact')}. "
                f"If the two are one project, `afterword projects {command}` joins them."
            )
            projects.register(db, places.project_of(db, new))  # Hooks find the line through its snapshot.
            notices.add(db, new.project_id, "lookalike", line, once=True)
            return


def _likeness(other: Place, new: Place) -> str | None:
    if other.path == new.path:
        return "Another project stood at this path"
    if new.origin and other.origin == new.origin:
        return f"{other.path} has the same origin but another history"
    if traits.share_history(other, new):
        return f"{other.path} has the same first commit but no origin in common"
    if os.path.basename(other.path) == os.path.basename(new.path) and traits.is_gone(other):
        return f"{other.path} had the same name and is gone"
    return None
