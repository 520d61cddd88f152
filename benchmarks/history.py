"""The size of a long history, and the time that `forget` takes in it."""

import random
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.bench import SYLLABLES, Machine, by_turns, processor_time, report
from orchestrator.hook.data_dir import DataDir
from orchestrator.memory import layout
from orchestrator.memory.book import HANDBOOK, SUMMARY, Book
from orchestrator.memory.pages import Entry, Page, Section
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.store import claims, facts, projects
from orchestrator.store.database import Database
from orchestrator.store.facts import Claim, Fact, Quote
from orchestrator.store.revisions import Files

FACTS, REVISIONS = 1800, 1400
FIRST = "Build the zanzibar image before each release."  # It stands in every revision.
_IN_HANDBOOK, _IN_SUMMARY = 60, 20


def consolidations(topic_count: int) -> Iterator[tuple[list[Fact], Files]]:
    """Each revision's new facts and its files. Every tenth starts a section, and the oldest go to topics."""
    chance = random.Random(0)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(5000)]
    texts = [FIRST, *(f"Build {' '.join(chance.choices(words, k=36))}." for _ in range(FACTS - 1))]
    every = [Fact(facts.fact_id(text), "decision", text, "assistant", time.time()) for text in texts]
    book = Book({})
    for number in range(REVISIONS):
        new = every[number * FACTS // REVISIONS : (number + 1) * FACTS // REVISIONS]
        for fact in new:
            book.file(fact)
        latest = book.page(HANDBOOK).section("Decisions").items
        topic = book.page(f"topics/build-{chance.randrange(topic_count)}.md")
        if not topic.sections or number % 10 == 0:
            topic.sections.insert(0, Section(f"Build {chance.choice(words)}"))
        topic.sections[0].items[:0] = latest[_IN_HANDBOOK:]
        del latest[_IN_HANDBOOK:]
        summary = dict.fromkeys([Entry(FIRST, (every[0].id,)), *latest[:_IN_SUMMARY]])
        book.pages[SUMMARY] = Page([Section(items=[*summary])])
        layout.tidy(book)
        yield new, book.files()


def _live_through(machine: Machine, topic_count: int) -> None:
    project = Project(str(machine.project))
    with closing(Database(machine.data / "afterword.db")) as db:
        memory = ProjectMemory(db, DataDir(str(machine.data)), project)
        projects.register(db, project)
        for new, files in consolidations(topic_count):
            with changing(memory):
                for fact in new:
                    claims.record(db, project.id, Claim(fact, 0, (Quote(fact.text, "assistant", 0),)))
                live = [fact.id for fact in new]
                memory.commit(files, cause="consolidate", author="builtin", live=live, event="completed")


def _measure(folder: Path, topic_count: int) -> None:
    machine, saved = Machine(folder), folder / "saved"
    _live_through(machine, topic_count)
    status = partial(machine.run, "afterword", "status")
    status()
    shutil.copytree(machine.data, saved)
    megabytes = sum(file.stat().st_size for file in saved.rglob("*") if file.is_file()) / 1e6
    report(f"data folder with {topic_count} topic(s) / 30 MB", megabytes, 30, 1, "MB")

    def restore() -> None:
        shutil.rmtree(machine.data)
        shutil.copytree(saved, machine.data)
        status()  # The first one in a copy checks the settings again, which would flatter the ratio.

    forget = partial(machine.run, "afterword", "forget", facts.fact_id(FIRST))
    times = by_turns({"status": status, "forget": forget}, 5, restore, processor_time)
    report(f"CPU time of forget / status, with {topic_count} topic(s)", times["forget"], times["status"], 10)
    forget()
    assert not any(b"zanzibar" in file.read_bytes() for file in machine.data.rglob("*") if file.is_file())


def history(folder: Path) -> None:
    """1,800 facts in 1,400 revisions. One topic gives the longest files, and many give the most."""
    for topic_count in (1, 30):
        _measure(folder / str(topic_count), topic_count)
