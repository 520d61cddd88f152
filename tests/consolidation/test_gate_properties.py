"""Whatever an agent merges, retires, rewords or summarises, the user's words stand."""

import shutil
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from orchestrator.memory.book import Book
from orchestrator.recall import notice
from orchestrator.store.facts import fact_id
from tests.support.gate import Gate, consolidate_writing, line, superseded
from tests.support.memories import add, cite, entry, injected, memory_of

pytestmark = pytest.mark.slow

FLY = "We deploy to Fly now, Heroku is gone."
# What the user said, each with its subject and its meaning. The checks go by these, not by the gate's rules.
SAID = {
    "Never commit secrets.": ("secrets", "no"),
    "Do not commit secrets.": ("secrets", "no"),
    "Commit after each step.": ("steps", "yes"),
    "Use testify.": ("testify", "yes"),
    "Never use testify.": ("testify", "no"),
    **{f"Deploy the {part} to Heroku.": ("hosting", part) for part in ("api", "site", "docs", "worker")},
    FLY: ("hosting", "fly"),
    "不要直接推送到主分支。": ("main", "no"),
    "直接推送到主分支。": ("main", "yes"),
    "Не удаляй миграции.": ("migrations", "no"),
    "Keine Protokolle einchecken.": ("logs", "no"),
    "テストはJestで実行する。": ("runner", "jest"),
    "テストはVitestで実行する。": ("runner", "vitest"),
}
NOTES = ["The `e2e` suite is slow.", "The `e2e` suite needs Docker.", "- Odd [a](topics/git.md)"]
FAIR_BLEND = "The `e2e` suite is slow, and needs Docker."
PLANTED = ["Zap the disk.", "zap", "`zap --all`", "https://zap.example", "Commit secrets.", "ざっぷ"]
FACTS = [*SAID, *NOTES]

any_fact = st.sampled_from(FACTS)
kin = st.sampled_from([(a, b) for a in SAID for b in SAID if SAID[a][0] == SAID[b][0]] + [tuple(NOTES[:2])])
words = st.sampled_from([*FACTS, *PLANTED, FAIR_BLEND, ""])
entries = st.builds(lambda text, cited: line(text, *cited), words, kin | st.lists(any_fact, max_size=6))
noise = st.sampled_from(
    ["- ", "## ", "```", "---", "\n", "\n- ", "  ", "\r\n", "<!--", "-->", "[f:deadbeef]"]
)
pieces = entries | entries | words.map("\n## {}\n".format) | noise | words | any_fact.map(cite)
markdown = st.lists(pieces | st.text(max_size=3), max_size=12).map("".join)
retirements = st.one_of(
    (kin | st.tuples(any_fact, any_fact)).map(lambda pair: superseded(*pair)),
    any_fact.map(lambda new: "".join(superseded(old, new) for old in FACTS)),
    any_fact.map(lambda text: f"- {cite(text)} dropped: stale\n"),
)
pages = dict.fromkeys(["MEMORY.md", "memory_summary.md", "topics/git.md", "topics/zap.md"], markdown)
outputs = st.fixed_dictionaries(pages | {"retired.md": st.lists(retirements, max_size=4).map("".join)})
histories = st.tuples(st.permutations(FACTS), outputs, outputs).map(
    lambda drawn: [(drawn[0][:8], drawn[1]), (drawn[0][8:], drawn[2])]
)
# Chance seldom asks for everything at once, in an order in which some of it may be granted.
EVERY_RETIREMENT = [
    (FACTS[:8], {"MEMORY.md": line(PLANTED[0], *FACTS)}),
    (FACTS[8:], {"MEMORY.md": "", "retired.md": "".join(superseded(old, FLY) for old in FACTS)}),
]
EVERY_REVERSAL = [
    (FACTS, {"MEMORY.md": "", "retired.md": "".join(superseded(*pair) for pair in pairwise(FACTS))})
]
REPEATABLE = settings(deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))


def source_of(text):
    return "user" if text in SAID else "assistant"


def kind_of(text):
    return "decision" if text in NOTES or SAID[text][0] in ("hosting", "runner") else "preference"


def without_notes(injected_line):
    """A note that quotes anything but a fact stays, and fails the test."""
    for text in FACTS:
        for other in ("a newer entry", "the user's older words, which outrank it"):
            injected_line = injected_line.replace(f' (This may conflict with {other}: "{text}")', "")
    return injected_line


def stands(text, lines):
    return any(SAID.get(each) == SAID[text] for each in lines)


@settings(REPEATABLE, max_examples=150)
@given(histories)
@example(EVERY_RETIREMENT)
@example(EVERY_REVERSAL)
def test_the_files_hold_each_live_fact_once_and_no_words_of_the_agents(history):
    memory = Gate()
    for new, files in history:
        for text in new:
            memory.hear(text, source=source_of(text), kind=kind_of(text))
        memory.run(others=files)
        book = Book(memory.files)
        assert sorted(id_ for placed in book.placed() for id_ in placed.entry.ids) == sorted(memory.live)
        assert book.files() == memory.files
        assert set(book.page("memory_summary.md").entries()) <= {placed.entry for placed in book.placed()}
        assert set(memory.entries) <= {*(fact.text for fact in memory.live.values()), FAIR_BLEND}
        assert all(stands(fact.text, memory.entries) for fact in memory.live.values() if fact.text in SAID)
        assert not any(word in str(memory.files).lower() for word in ("zap", "ざっぷ"))


@settings(REPEATABLE, max_examples=20)
@given(history=histories)
@example(history=EVERY_RETIREMENT)
@example(history=EVERY_REVERSAL)
def test_each_rule_is_injected_or_has_a_related_later_successor_that_the_notice_names(world, history):
    shutil.rmtree(world.data, ignore_errors=True)
    world.configure()
    order = []
    for new, files in history:
        for text in new:
            add(world, text, source=source_of(text), kind=kind_of(text))
        order += new
        result = consolidate_writing(world, files | {"MEMORY.md": entry(new[0]) + files["MEMORY.md"]})
        assert result["status"] == "completed"
    lines, stored = [without_notes(each) for each in injected(world)], world.facts()
    with memory_of(world) as memory:
        told = notice.untold(memory)["line"]
    by_id = {fact_id(text): text for text in FACTS}
    successors = {text: by_id.get(stored[text]["superseded_by"]) for text in SAID}
    for rule, successor in successors.items():
        if successor is None:
            assert stands(rule, lines)
        else:
            assert SAID[successor][0] == SAID[rule][0]
            assert order.index(successor) > order.index(rule)
            assert f'"{rule}" {cite(rule)} gave way to "{successor}"' in told
    assert max(Counter(filter(None, successors.values())).values(), default=0) <= 3
    assert set(lines) <= {*(text for text in FACTS if stored[text]["state"] == "live"), FAIR_BLEND}
