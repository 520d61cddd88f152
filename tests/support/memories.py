"""Putting facts in place for a test of stage 2, without a session to extract them from."""

import io
import time
from contextlib import closing, contextmanager
from unittest import mock

from orchestrator.hook.data_dir import DataDir
from orchestrator.memory.book import Book
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.store import claims, facts, projects, sessions
from orchestrator.store.database import Database


def add(world, *texts, source="assistant", kind=None, at=None, doubt=None, **traits):
    """Store pending facts, each later than the last. Returns their citations."""
    project = Project.containing(world.project)
    kind = kind or ("preference" if source == "user" else "decision")
    with closing(Database(world.data / "afterword.db")) as db, db.transaction():
        projects.register(db, project)
        sessions.add_summary(db, project.id, "t1", "claude", "work", sessions.Summary("model", "Work.", 1, 1))
        for text in texts:
            trusted = doubt is None or doubt.cause == "loosely_related"
            protected = trusted and kind == "preference"
            fact = facts.Fact(
                facts.fact_id(text), kind, text, source, at or time.time(), protected, trusted, "t1", **traits
            )
            claims.record(db, project.id, facts.Claim(fact, time.time_ns(), doubt=doubt))
    return [cite(text) for text in texts]


def cite(text):
    return f"[f:{facts.fact_id(text)}]"


def entry(text, *others):
    return f"- {text} {' '.join(map(cite, (text, *others)))}\n"


@contextmanager
def memory_of(world):
    with closing(Database(world.data / "afterword.db")) as db:
        yield ProjectMemory(db, DataDir.at(world.data), Project.containing(world.project))


def publish(world, superseded=None):
    """File the pending facts as a consolidation would, with no agent. `superseded` maps old texts to new."""
    retired = {
        facts.fact_id(old): facts.Retirement("superseded", facts.fact_id(new))
        for old, new in (superseded or {}).items()
    }
    with memory_of(world) as memory, changing(memory):
        book = Book(memory.head_files())
        new = [fact for fact in facts.pending(memory.db, memory.project.id) if fact.id not in retired]
        for fact in new:
            book.file(fact)
        book.remove_citations(retired)
        live = [fact.id for fact in new]
        memory.commit(book.files(), cause="consolidate", author="fake", live=live, retired=retired)


def injected(world, *arguments):
    lines = world.afterword("context", *arguments).out.splitlines()
    return [line[2:] for line in lines if line.startswith("- ")]


def consolidate(world, code="file_all()"):
    world.agent(consolidate=code)
    return world.json("consolidate")


def writing(files):
    return "\n".join(f"write({path!r}, {text!r})" for path, text in files.items())


def state(world, text):
    fact = world.facts()[text]
    return fact["retired_as"] or fact["state"]


@contextmanager
def typing(answers):
    """Let `review` and `sync` take this process for a terminal, in which the user types these lines."""
    with (
        mock.patch("orchestrator.cli.review.is_interactive", return_value=True),
        mock.patch("orchestrator.cli.exchange.is_interactive", return_value=True),
        mock.patch("sys.stdin", io.StringIO(answers)),
    ):
        yield
