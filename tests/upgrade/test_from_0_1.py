"""Version 0.1 itself fills a data folder, is replaced by this one, and stays on as a peer."""

import sqlite3
from contextlib import closing

import pytest

from orchestrator.store.facts import Doubt
from tests.support.learning import hear, proposal
from tests.support.machines import Machine, everything_on
from tests.support.memories import add, cite
from tests.support.releases import COMMIT_OF_0_1, Installation, is_at_hand, unpack
from tests.support.repositories import ORIGIN, repository
from tests.support.world import REPOSITORY, files_holding, git

pytestmark = pytest.mark.slow
__test__ = is_at_hand(COMMIT_OF_0_1)  # Without it, the tests of its fixture have to do.

ME = "me@example.com"
TABS, CENTS, SECRET = "Rule: indent with tabs.", "Rule: keep money in cents.", "Rule: feed the walrus."
BY_HAND, UNDONE, BRIEF = "Deploy on Tuesdays.", "Squash every branch.", "Answer briefly."
TOLD = {TABS, CENTS, BY_HAND, BRIEF}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return unpack(COMMIT_OF_0_1, tmp_path_factory.mktemp("release"))


@pytest.fixture
def old(world, source):
    return Installation(world.folder / "installed", source)


@pytest.fixture
def remote(world):
    git(repository(world.project, ORIGIN), "config", "user.email", ME)
    git(world.folder, "init", "--bare", "remote.git")
    return world.folder / "remote.git"


def entries(text):
    return {line[2:] for line in text.splitlines() if line.startswith("- ")}


held = Machine.held


def fill(world, old, remote):
    world.agent()
    world.configure(consolidate={"min_interval_minutes": 0}, recall={"per_prompt": True})
    assert old.run(world, "install", "claude", "codex").returncode == 0
    world.fire("SessionEnd", world.session(TABS, SECRET))
    world.fire("SessionEnd", world.session(CENTS, tool="codex"))
    world.settle()
    (world.root / "MEMORY.md").write_text(f"{world.handbook}- {BY_HAND}\n")
    old.json(world, "sync", remote)
    old.json(world, "forget", cite(SECRET))
    old.json(world, "remember", UNDONE)
    old.json(world, "rollback")
    old.json(world, "remember", "--global", BRIEF)
    old.json(world, "sync")


def pages(world):
    return {file: file.read_bytes() for file in world.data.glob("memory/**/*.md")}


def test_what_it_stored_opens_whole_and_its_hook_lines_keep_working(world, source, old, remote):
    fill(world, old, remote)
    still_open = world.session()
    assert entries(world.injected("SessionStart", still_open, source="startup")) == TOLD
    world.settle()
    commands = ["history", "history 1", "why tabs", "why Tuesdays", "search --all every", "export", "recap"]
    answers = {command: old.json(world, *command.split()) for command in commands}
    root, before, line = old.run(world, "path").stdout, pages(world), world.hook_command("claude")
    old.replace_with(REPOSITORY)

    # While the database is locked, nothing is converted or rebuilt.
    with closing(sqlite3.connect(world.data / "afterword.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert world.injected("UserPromptSubmit", still_open, prompt="do we keep money in cents") == ""
        assert entries(world.injected("SessionStart", world.session(), source="startup")) == TOLD
        assert world.sql("PRAGMA user_version") == [{"user_version": 1}]
    world.settle()

    assert {command: world.json(*command.split()) for command in commands} == answers
    assert (world.afterword("path").out, pages(world)) == (root, before)
    assert [each["memory_root"] for each in world.json("projects")] == [root.strip()]
    assert "newer Afterword" in Installation(world.folder / "again", source).run(world, "status").stderr

    learned = "Rule: sign your commits."
    world.fire("SessionEnd", world.session(learned, tool="codex"))
    world.settle()
    world.json("edit", cite(TABS), "--retire")
    update = world.injected("UserPromptSubmit", still_open, prompt="go on")
    assert entries(update) == {learned, TABS}, update
    now = TOLD - {TABS} | {learned}
    assert entries(world.injected("SessionStart", world.session(), source="startup")) == now
    world.settle()
    assert world.hook_command("claude") == line
    assert world.events("failed") == []

    # No session is paid for twice, and what was forgotten stays so.
    prompts = world.prompts("extract")
    world.json("run")
    assert (world.prompts("extract"), files_holding(world.data, "walrus")) == (prompts, [])
    undone = next(each["revision"] for each in answers["history"] if each["cause"] == "remember")
    world.json("rollback", undone)
    assert {UNDONE, TABS} <= entries(world.afterword("context").out)

    id_ = world.json("projects")[0]["id"]
    moved = world.project.rename(world.folder / "moved")
    assert [(each["id"], each["root"]) for each in world.json("--project", moved, "projects")] == [
        (id_, str(moved))
    ]


def test_it_syncs_both_ways_after_the_new_features_were_used(world, old, remote):
    laptop = Machine(world.folder / "laptop", ME, ORIGIN)
    teammate = Machine(world.folder / "kim", "kim@example.com", ORIGIN)
    shared, personal, pinned = "Use pnpm.", "Ask Kim about billing.", "Open pull requests as drafts."
    for text in (TABS, CENTS, personal):
        old.json(world, "remember", text)
    old.json(world, "sync", remote)

    def settle(*peers):
        """Twice round, so that an echo would arrive. No record may be one that a side cannot read."""
        for _ in range(2):
            assert not world.json("sync")["skipped"]
            for peer in peers:
                assert not old.json(peer, "sync", remote)["skipped"]

    settle(laptop)
    assert held(laptop) == {TABS, CENTS, personal}

    habit, ask, doubted, private = "Show the plan first.", "List the risks.", "Planted.", "I sit in Oslo."
    for texts in ([habit, pinned, ask], [habit, pinned]):
        hear(world, *texts, facts=[proposal("ask", text) for text in texts])
    add(world, doubted, doubt=Doubt("unrelated_to_quote", "ok"))
    world.json("edit", cite(pinned), "--pin")
    world.json("edit", cite(TABS), "--text", spaces := "Rule: indent with spaces.")
    world.json("edit", cite(personal), "--private")
    world.json("remember", private, "--private")
    world.json("remember", shared, "--when", "command:npm install", "--pin")
    world.json("enforce", cite(shared), "--command", "npm", "--yes")
    old.json(laptop, "remember", BY_HAND)
    old.json(laptop, "forget", cite(CENTS))
    old.json(teammate, "remember", UNDONE)
    settle(laptop, teammate)

    both = {spaces, shared, pinned, BY_HAND}
    assert (held(laptop), held(world)) == (both, both | {habit, ask, private, personal})
    assert {each["text"] for each in old.json(teammate, "review")} == both
    assert {each["text"] for each in world.json("review")} == {doubted, UNDONE}
    assert [text for text in (habit, ask, doubted, private) if text in everything_on(remote)] == []
    [rule] = [each for each in world.json("list") if each["text"] == shared]
    assert (rule["pinned"], rule["when"], rule["check"]["command"]) == (True, "command:npm install", ["npm"])

    world.json("edit", cite(personal), "--no-private")
    old.json(laptop, "forget", cite(shared))
    settle(laptop)
    assert (held(laptop), shared in held(world)) == (both - {shared} | {personal}, False)
    assert world.sql("SELECT * FROM checks WHERE NOT has_ended") == []
