"""Putting facts in place for a test of stage 2, without a session to extract them from."""

import time
from contextlib import closing

from orchestrator.project import Project
from orchestrator.store import claims, facts, projects, sessions
from orchestrator.store.database import Database


def add(world, *texts, source="assistant", kind=None, at=None):
    """Store pending facts, each later than the last. Returns their citations."""
    project = Project.containing(world.project)
    kind = kind or ("preference" if source == "user" else "decision")
    with closing(Database(world.data / "afterword.db")) as db, db.transaction():
        projects.register(db, project)
        sessions.add_summary(db, project.id, "t1", "claude", "work", sessions.Summary("model", "Work.", 1, 1))
        for text in texts:
            fact = facts.Fact(
                facts.fact_id(text), kind, text, source, at or time.time(), kind == "preference", True, "t1"
            )
            claims.record(db, project.id, facts.Claim(fact, time.time_ns()))
    return [cite(text) for text in texts]


def cite(text):
    return f"[f:{facts.fact_id(text)}]"


def entry(text, *others):
    return f"- {text} {' '.join(map(cite, (text, *others)))}\n"


def consolidate(world, code="file_all()"):
    world.agent(consolidate=code)
    return world.json("consolidate")


def writing(files):
    return "\n".join(f"write({path!r}, {text!r})" for path, text in files.items())


def state(world, text):
    fact = world.facts()[text]
    return fact["retired_as"] or fact["state"]
