"""Forgetting in abridged revisions gives what forgetting in each whole revision would."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from orchestrator.memory import forgetting, layout
from orchestrator.memory.book import Book
from orchestrator.store import erasure, facts, revisions
from tests.support.memories import add, cite, entry, memory_of
from tests.test_properties import examples

FACT = "Keep the zanzibar deal out of commits."
OTHERS = ["Commits are public.", "The deal is signed.", "Indent with tabs.", "Deploy on Tuesdays."]
LINES = [
    *[entry(FACT)] * 4,
    *map(entry, OTHERS),
    *map(entry, OTHERS),
    f"- Commits are public, so hush. {cite(FACT)} {cite(OTHERS[0])}\n",
    f"- {FACT} {cite(OTHERS[2])}\n",
    f"<!-- {FACT} -->\n",
    "- Keep the zanzibar deal\n  out of commits.\n",
    "<!-- A note\n",
    "-->\n",
    "```\n",
    "- Never run:\n",
    "- [Deal](topics/deal.md)\n",
    "\n",
    *(f"\n{heading}\n" for heading in ("# Memory", "## Zanzibar", "## Deal", "### Commits", "## Decisions")),
]
PATHS = ["MEMORY.md", "memory_summary.md", "learned.md", "topics/deal.md", "topics/b.md", "skills/a/SKILL.md"]
as_typed = st.dictionaries(st.sampled_from(PATHS), st.lists(st.sampled_from(LINES), max_size=12).map("".join))
as_published = as_typed.map(lambda files: Book(files).files())


@pytest.fixture
def memory(world):
    add(world, FACT, *OTHERS)
    with memory_of(world) as memory:
        yield memory


def tidied(files):
    """An empty section between entries that stay is kept in an abridged revision, and does no harm."""
    book = Book(files)
    layout.tidy(book)
    return book.files()


@examples(100)
@given(st.lists(as_published | as_typed, min_size=1, max_size=4))
@example([{"MEMORY.md": f"{entry(FACT)}{entry(OTHERS[0])}\n## Zanzibar\n{entry(OTHERS[2])}"}])
@example([{"MEMORY.md": f"## Deal\n{entry(FACT)}{entry(OTHERS[1])}"}])
def test_each_revision_ends_as_if_it_had_been_rewritten_whole(memory, history):
    db, project_id, id_ = memory.db, memory.project.id, facts.fact_id(FACT)
    db.execute("BEGIN")
    try:
        words = forgetting._Words([facts.get(db, project_id, id_)], [], by_words=True)
        erasure.blank_fact(db, project_id, id_)
        for files in (*history, {}):
            revisions.add(db, project_id, files, "edit", "user", ())
        revisions.mark_written(db, project_id)

        forgetting._erase_from_the_revisions(memory, words)

        after = [revisions.files(db, project_id, number + 1) for number in range(len(history))]
        for before, found in zip(history, after, strict=True):
            whole = forgetting._without(memory, words, before)
            assert found == before if whole is None else tidied(found) == tidied(whole)
            assert not any(map(words.touch, found.values()))
        kept = {line for files in after for text in files.values() for line in text.split("\n")}
        assert {line for [line] in db.execute("SELECT text FROM packed_lines")} == kept
    finally:
        db.execute("ROLLBACK")
