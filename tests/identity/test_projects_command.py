"""`projects`: list, move, merge and remove."""

import io
import itertools
import os
import shutil
import time
from pathlib import Path
from unittest import mock

import pytest

from orchestrator.api import Memory, Turn
from orchestrator.project import Project
from orchestrator.store.facts import fact_id
from orchestrator.store.project_rows import DROPPED, HANDED_OVER
from tests.conftest import SOAK
from tests.support.kills import is_killed_at
from tests.support.learning import hear, proposal
from tests.support.memories import add, cite, state
from tests.support.repositories import ORIGIN, RULE, clone, context, repository, teach
from tests.support.world import files_holding, git, wait_for

TABS, ZEBRA = "From now on, always use tabs.", "From now on, never feed the zebra after dark."
SECRET = "From now on, never mention the walrus budget."
PLANTED = "Deploys go through the okapi script."


def learn(world, folder, rule, **options):
    """From a session, so that there are a receipt, a summary and a cursor. Returns the session."""
    session = world.session(rule, cwd=folder, **options)
    assert world.json("run", "--project", folder)["status"] == "completed"
    assert rule in context(world, folder)
    return session


@pytest.fixture
def blog(world):
    """A second project. It is merged into the one in the current folder."""
    blog = repository(world.folder / "blog")
    learn(world, blog, ZEBRA)
    learn(world, world.project, TABS)
    return blog


def merge(world, source):
    return world.json("projects", "merge", source, world.project)


def listed(world):
    return {each["root"]: each for each in world.json("projects")}


def test_the_list_has_paths_facts_sessions_and_spending_and_says_what_is_gone(world, blog):
    [id_] = [each["id"] for each in world.json("projects") if each["root"] == str(blog)]
    world.sql("INSERT INTO ledger VALUES (NULL, ?, 'extract', 'x', 1, 2, 'ok', 1234, 0, NULL)", id_)
    shutil.rmtree(blog)
    found = listed(world)
    assert [(each["gone"], each["facts"], each["spent"]) for each in found.values()] == [
        (False, 1, {"runs": 0, "tokens": 0}),
        (True, 1, {"runs": 1, "tokens": 1234}),
    ]
    assert found[str(world.project)]["last_session"] > found[str(blog)]["last_session"]
    assert f"1,234  {blog} (gone)" in world.afterword("projects").out
    assert f"Gone      {blog}, with 1 fact" in world.afterword("status").out
    [check] = [each for each in world.json("doctor")["checks"] if each["check"] == "projects"]
    assert (check["ok"], f"projects move {id_}" in check["fix"]) == (False, True)


def test_clones_with_separate_memories_keep_them_until_they_are_merged(world, start):
    teach(world, repository(world.project, ORIGIN))
    second = teach(world, clone(world.project, world.folder / "second", "https://example.com/else"), TABS)
    git(second, "remote", "set-url", "origin", ORIGIN)
    assert (RULE in context(world, second), TABS in context(world, world.project)) == (False, False)
    command = world.afterword("status").out.partition("To share one memory: `afterword ")[2].partition("`")[0]
    assert "gained 1 fact, and has 2" in world.afterword(*command.split()).out
    text, _ = start(second)
    assert (RULE in text, TABS in text) == (True, True)
    assert [each["clones"] for each in world.json("projects")] == [[str(second)]]


def test_move_takes_a_folders_memory_and_its_cursor_along(world):
    old = world.folder / "notes"
    old.mkdir()
    learn(world, old, ZEBRA)
    before = world.json("why", cite(ZEBRA), "--project", old)
    new = old.rename(world.folder / "journal")
    world.json("run", world.session("Hello there, how is it going?", cwd=new).path)
    assert world.json("projects", "move", old, new)["root"] == str(new)
    assert world.json("why", cite(ZEBRA), "--project", new) == before
    assert world.json("run", "--all")["status"] == "idle"
    assert [(root, each["gone"]) for root, each in listed(world).items()] == [(str(new), False)]
    old.mkdir()
    assert context(world, old) == ""


@pytest.mark.parametrize("by_id", [False, True])
def test_move_gives_a_repository_that_was_made_anew_its_old_memory(world, by_id):
    teach(world, repository(world.project))
    shutil.rmtree(world.project / ".git")
    assert context(world, repository(world.project)) == ""
    world.json("projects", "move", Project(str(world.project)).id if by_id else ".", ".")
    assert RULE in context(world, world.project)
    assert [each["gone"] for each in world.json("projects")] == [False]


def test_a_deleted_current_folder_and_a_name_that_is_no_unicode_do_no_harm(world):
    fork = clone(repository(world.folder / "cafe", ORIGIN), world.folder / "fork", None)
    odd = teach(world, (world.folder / "cafe").rename(world.folder / "caf\udce9"))
    assert context(world, fork.rename(world.folder / "fork\udce9")) == ""
    moved = odd.rename(world.folder / "th\udce9")
    assert RULE in context(world, moved)
    world.project.rmdir()
    assert world.afterword("projects").code == 0
    assert world.json("projects", "remove", moved, "--yes")["facts"] == 1


def test_bad_names_are_refused_and_change_nothing(world, blog):
    (blog / "posts").mkdir()
    before = world.json("projects")
    for arguments, cause in [
        (("move", blog, world.project), "has 1 fact of its own"),
        (("move", blog, "nowhere"), "is not a folder"),
        (("move", world.tmp, blog), "has no memory"),
        (("merge", blog, blog), "the same project already"),
        (("merge", "global", blog), "There is no project 'global'"),
        (("remove", blog / "posts", "--yes"), f"It is only a folder of {blog}"),
        (("remove", blog / "typo", "--yes"), "typo'. `afterword projects` lists"),
        (("remove", "", "--yes"), "There is no project ''"),
        (("remove", "\udcff", "--yes"), "There is no project"),
        (("remove", blog), "add --yes"),
    ]:
        ran = world.afterword("projects", *arguments)
        assert (ran.code, cause in ran.err) == (2, True), ran.err
    assert world.json("projects") == before


def test_merge_keeps_evidence_reviews_checks_forgettings_and_cursors(world, blog):
    there = ("--project", blog)
    learn(world, blog, SECRET)
    world.json("forget", cite(SECRET), *there)
    world.json("enforce", cite(ZEBRA), "--command", "feed", "--yes", *there)
    with mock.patch.object(world, "project", blog):
        add(world, PLANTED)
    world.sql("UPDATE facts SET trusted = 0 WHERE text = ?", PLANTED)
    world.json("review", "reject", fact_id(PLANTED), *there)
    evidence = world.json("why", cite(ZEBRA), *there)[0]["receipts"]
    source = world.root_of(blog)

    merged = merge(world, blog)

    assert (merged["facts_gained"], Path(merged["backup"]).is_file(), source.exists()) == (1, True, False)
    assert world.json("why", cite(ZEBRA))[0]["receipts"] == evidence != []
    assert (ZEBRA in world.handbook, TABS in world.handbook) == (True, True)
    assert world.sql("SELECT project_id, has_ended FROM checks") == [
        {"project_id": world.root.name, "has_ended": 0}
    ]
    assert state(world, PLANTED) == "rejected"
    assert len(list(world.root.glob("rollout_summaries/*"))) == world.json("status")["input_count"] == 4
    assert world.json("run", "--all")["status"] == "idle"
    world.json("run", "--all", "--redo")
    assert files_holding(world.data, "walrus") == []
    assert context(world, blog) == context(world, world.project)
    for table in set(HANDED_OVER + DROPPED) - {"milestones"}:
        assert world.sql(f"SELECT * FROM {table} WHERE project_id = ?", source.name) == []


@pytest.mark.parametrize("forgets", ["source", "target"])
def test_what_one_side_has_forgotten_is_erased_from_the_other(world, blog, forgets):
    for folder in (blog, world.project):
        learn(world, folder, SECRET)
    world.json("forget", cite(SECRET), "--project", blog if forgets == "source" else world.project)
    os.unlink(merge(world, blog)["backup"])
    assert files_holding(world.data, "walrus") == []
    assert (ZEBRA in world.handbook, TABS in world.handbook) == (True, True)


def test_of_a_fact_that_both_have_the_later_decision_holds(world, blog):
    for folder in (blog, world.project):
        learn(world, folder, SECRET)
    learn(world, world.project, ZEBRA)
    world.json("edit", cite(SECRET), "--retire", "--project", blog)
    world.json("edit", cite(ZEBRA), "--pin", "--project", blog)
    merge(world, blog)
    assert (state(world, SECRET), "walrus" in world.handbook) == ("deleted", False)
    assert (world.facts()[ZEBRA]["pinned"], world.handbook.count(ZEBRA)) == (1, 1)
    assert len(world.json("why", cite(ZEBRA))[0]["receipts"]) == 2


def test_an_approved_skill_stays_linked_and_one_of_the_same_name_is_kept_too(world, blog):
    world.afterword("install", "claude")
    for folder, name, step in (
        (blog, "feed", "Hay."),
        (blog, "set-up", "Blog."),
        (world.project, "set-up", "Shop."),
    ):
        (skill := world.root_of(folder) / "skills" / name).mkdir(parents=True)
        (skill / "SKILL.md").write_text(f"---\nname: {name}\ndescription: How\n---\n{step}\n")
    world.json("review", "approve", "feed", "--link", "--project", blog)
    merge(world, blog)
    assert "Hay." in (world.home / ".claude/skills/feed/SKILL.md").read_text()
    assert sorted(each.name for each in world.root.glob("skills/*")) == ["feed", "set-up", "set-up-merged"]


def test_restoring_its_backup_undoes_a_merge(world, blog):
    before = context(world, blog), context(world, world.project)
    world.json("restore", merge(world, blog)["backup"], "--yes")
    assert (context(world, blog), context(world, world.project)) == before


def test_an_ask_that_each_project_heard_once_is_a_habit_after_the_merge(world, blog):
    ask = "Open pull requests as drafts."
    for folder in (blog, world.project):
        hear(world, ask, facts=[proposal("ask", ask)], cwd=folder)
    merge(world, blog)
    assert f"{ask} (habit: asked for in 2 sessions" in context(world, blog)


@pytest.mark.slow
def test_a_kill_during_a_merge_leaves_the_old_state_or_the_new_one(world, blog):
    def seen():
        told = context(world, blog), context(world, world.project)
        shutil.rmtree(world.data / "backups", ignore_errors=True)
        roots = sorted(each.name for each in world.data.glob("memory/*"))
        return (
            told,
            roots,
            world.outputs(),
            len(world.json("history")),
            bool(files_holding(world.data, "walrus")),
        )

    for folder in (blog, world.project):
        learn(world, folder, SECRET)
    world.json("forget", cite(SECRET), "--project", blog)
    old, states = seen(), []
    shutil.copytree(world.data, world.tmp / "old")
    for step in itertools.count(0, 1 if SOAK else 5):
        was_killed = is_killed_at(step, world, "projects", "merge", blog, world.project)
        states.append(seen())
        if not was_killed:
            break
        shutil.rmtree(world.data), shutil.copytree(world.tmp / "old", world.data)
    outcomes = [[old, states[-1]].index(each) for each in states]
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count(0), outcomes.count(1)) >= 2


def test_remove_takes_out_exported_blocks_and_names_one_that_it_cannot(world):
    teach(world, world.project)
    sound, broken = world.project / "AGENTS.md", world.project / "NOTES.md"
    sound.write_text("Mine.\n")
    for file in (sound, broken):
        world.json("export", file)
    broken.write_text(broken.read_text() * 2)
    assert world.json("projects", "remove", world.project, "--yes")["still_in"] == [str(broken)]
    assert sound.read_text() == "Mine.\n"


def test_remove_leaves_no_word_and_the_sessions_are_not_read_again(world, blog):
    teach(world, blog, SECRET)
    world.session("From now on, always groom the okapi.", cwd=blog)
    assert world.afterword("view", "--project", blog).code == 0
    with mock.patch("orchestrator.hook.wake.wake", return_value=None), Memory(blog) as memory:
        memory.submit([Turn("user", "From now on, always wash the okapi.")])
    assert world.json("projects", "remove", blog, "--yes")["facts"] == 2
    assert list(listed(world)) == [str(world.project)]
    world.json("run", "--all", "--since", "9d", "--redo")
    assert [files_holding(world.data, word) for word in ("zebra", "walrus", "okapi")] == [[], [], []]
    assert (context(world, blog), TABS in context(world, world.project)) == ("", True)
    learn(world, blog, TABS, start=time.time())


def read_by_now(world):
    """The animals that the sessions have taught."""
    world.json("run", "--all", "--since", "9d")
    return {
        word for word in ("zebra", "walrus", "okapi") if any(word in text for text in world.facts() if text)
    }


def test_remove_keeps_out_the_sessions_of_its_subfolders_but_not_of_a_project_inside(world):
    notes = world.folder / "notes"
    for name in ("drafts/old", "own"):
        (notes / name).mkdir(parents=True)
    teach(world, notes / "own")
    teach(world, notes)
    world.session(SECRET, cwd=notes / "drafts/old")
    world.session(ZEBRA, cwd=notes / "own")
    world.session("From now on, always groom the okapi.", cwd=repository(notes / "code"))
    world.json("projects", "remove", notes, "--yes")
    assert read_by_now(world) == {"zebra", "okapi"}
    learn(world, notes / "drafts/old", TABS, start=time.time())
    world.json("run", "--all", "--since", "9d", "--redo")
    assert files_holding(world.data, "walrus") == []


@pytest.mark.parametrize("joining", ["move", "merge", "merge into the removed one"])
def test_a_removal_hides_only_its_own_sessions_after_a_move_or_merge(world, joining):
    notes, blog = world.folder / "notes", world.folder / "blog"
    for folder in (notes, blog):
        (folder / "drafts").mkdir(parents=True)
        teach(world, folder)
    world.session(SECRET, cwd=notes)
    world.session(SECRET, cwd=notes / "drafts")
    world.session(ZEBRA, cwd=blog)
    world.json("projects", "remove", notes, "--yes")
    if joining == "move":
        shutil.rmtree(notes)
        blog.rename(notes)
    pair = (notes, blog) if joining == "merge" else (blog, notes)
    world.json("projects", joining.split()[0], *pair)
    assert read_by_now(world) == {"zebra"}


@pytest.mark.parametrize(("answer", "is_kept"), [("n", True), ("y", False)])
def test_remove_asks_first(world, answer, is_kept):
    teach(world, world.project)
    with (
        mock.patch("orchestrator.cli.projects.is_interactive", return_value=True),
        mock.patch("sys.stdin", io.StringIO(f"{answer}\n")),
    ):
        assert "with 1 fact" in world.afterword("projects", "remove", ".").out
    assert (RULE in context(world, world.project)) == is_kept


@pytest.mark.parametrize("action", ["merge", "remove"])
def test_a_reading_in_flight_does_not_bring_the_project_back(world, blog, action):
    world.agent("signal_and_wait(); reply()")
    world.session("Rule: always groom the okapi.", cwd=blog)
    source = world.root_of(blog)
    run = world.spawn("run", "--project", blog)
    wait_for((world.agent_dir / "running").exists)
    world.json("projects", action, blog, world.project if action == "merge" else "--yes")
    assert run.wait(30) == 130
    (world.agent_dir / "go").touch()
    assert (list(listed(world)), source.exists()) == ([str(world.project)], False)
    world.json("run", "--all")
    assert ("okapi" in context(world, blog)) == (action == "merge")


def test_after_a_restore_in_another_home_a_project_is_found_by_its_origin(world, start):
    old = teach(world, repository(world.folder / "old-home/shop", ORIGIN))
    world.json("backup", world.tmp / "all.tar.gz")
    new = clone(old, world.folder / "new-home/store")
    shutil.rmtree(old)
    teach(world, repository(world.folder / "unrelated"), TABS)
    world.json("restore", world.tmp / "all.tar.gz", "--yes")
    assert RULE in start(new)[0]
    assert [(root, each["gone"]) for root, each in listed(world).items()] == [(str(new), False)]
