"""Memory follows the repository. The first tests go through the installed hook line."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from orchestrator.api import Memory
from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.recognition import recognise
from orchestrator.identity.traits import bare_address
from orchestrator.project import Project
from tests.support.memories import cite
from tests.support.repositories import ORIGIN, RULE, clone, context, repository, teach
from tests.support.world import REPOSITORY, files_holding, git

OTHER = "Never push to main."


@pytest.fixture
def shop(world):
    return teach(world, repository(world.folder / "repos/shop", ORIGIN))


def ids(world, *folders):
    return [Path(world.json("path", "--project", each)["memory_root"]).name for each in folders]


def test_the_first_session_after_a_move_has_its_memory_and_no_old_news(world, start):
    old = repository(world.folder / "old")
    world.json("run", world.session(f"From now on, {RULE}", cwd=old).path)
    assert "1 fact added" in start(old)[1]
    before = ids(world, old)
    new = old.rename(world.folder / "new")
    text, notice = start(new)
    assert ("run the linter" in text, notice) == (True, "")
    assert ids(world, new) == before


def test_a_new_clone_shares_the_memory_and_follows_its_own_settings(world, shop, start):
    quiet = clone(shop, world.folder / "quiet")
    world.configure(projects={str(quiet): {"recall": {"enabled": False}}})
    second = clone(shop, world.folder / "second", "git@example.com:Team/shop")
    assert RULE in start(second)[0]
    teach(world, quiet, OTHER)
    assert OTHER in start(shop)[0]
    assert context(world, quiet) == ""


def test_a_stranger_at_a_known_path_gets_nothing_and_the_old_memory_is_kept(world, shop, start):
    kept = clone(shop, world.folder / "kept")
    world.afterword("enforce", cite(RULE), "--command", "git push", "--block", "--yes", "--project", shop)
    push = {"tool_name": "Bash", "tool_input": {"command": "git push"}}
    assert RULE in str(world.fire("PreToolUse", cwd=str(shop), **push))
    shutil.rmtree(shop)
    repository(shop, "https://example.com/stranger/shop.git")
    assert world.fire("PreToolUse", cwd=str(shop), **push) == {}
    assert world.fire("SubagentStart", cwd=str(shop), agent_id="one") == {}
    text, notice = start(shop)
    assert text == ""
    assert "Another project stood at this path, and keeps its 1 fact" in notice
    assert start(shop) == ("", "")
    assert RULE in context(world, kept)


def test_a_session_in_a_worktree_that_is_gone_belongs_to_its_repository(world, shop):
    world.afterword("install", "claude")
    tree = world.folder / "tree"
    git(shop, "worktree", "add", tree)
    session = world.session(f"From now on, {OTHER}", cwd=tree)
    shutil.rmtree(tree)
    world.fire("SessionEnd", session)
    world.settle()
    assert "push to main" in context(world, shop)


def test_a_submodules_sessions_also_get_the_outer_repositorys_rules(world, shop, start):
    git(shop, "submodule", "add", repository(world.folder / "library"), "vendor/lib")
    world.afterword("remember", "--by-agent", "The shop uses Stripe.", "--project", shop)
    text, _ = start(inner := shop / "vendor/lib")
    assert (RULE in text, "Stripe" in text) == (True, False)
    teach(world, inner, OTHER)
    assert OTHER not in context(world, shop)
    assert RULE not in context(world, repository(shop / "vendor/plain"))
    world.json("forget", cite(RULE), "--project", shop)
    assert files_holding(world.data, "linter") == []


def test_a_submodule_shows_the_outer_rules_and_is_held_to_their_checks(world, shop, start):
    git(shop, "submodule", "add", repository(world.folder / "library"), "lib")
    world.afterword("remember", "--by-agent", "The shop uses Stripe.", "--project", shop)
    teach(world, shop, OTHER)
    start(inner := shop / "lib")
    world.json("enforce", cite(OTHER), "--command", "git push", "--yes", "--project", shop)
    world.json("enforce", cite(RULE), "--edit", "src/**", "--edit", "*.lock", "--yes", "--project", shop)

    def is_denied(tool, **arguments):
        return "deny" in str(world.fire("PreToolUse", cwd=str(inner), tool_name=tool, tool_input=arguments))

    assert is_denied("Bash", command="git push")
    assert [is_denied("Edit", file_path=each) for each in ("uv.lock", "src/a.py")] == [True, False]
    listed = {each["text"]: each for each in world.json("list", "--project", inner)}
    assert {text: each["delivery"] for text, each in listed.items()} == {RULE: "start", OTHER: "start"}
    assert (listed[RULE]["check"]["edit"], str(shop) in listed[RULE]["reason"]) == (["*.lock"], True)
    world.afterword("view", "--output", page := world.folder / "page.html", "--project", inner)
    assert (RULE in page.read_text(), "Stripe" in page.read_text()) == (True, False)


def test_why_and_edit_in_a_submodule_find_the_outer_rules(world, shop, start):
    git(shop, "submodule", "add", repository(world.folder / "library"), "lib")
    inner = ("--project", shop / "lib")
    for reference in (cite(RULE), "linter commit"):
        assert [each["text"] for each in world.json("why", reference, *inner)] == [RULE]
    assert f"--project {shop}`" in world.afterword("forget", cite(RULE), *inner).err

    edited = world.afterword("edit", cite(RULE), "--text", OTHER, *inner)

    assert f"`afterword rollback --project {shop}`" in edited.out
    for folder in (shop, shop / "lib"):
        text, _ = start(folder)
        assert (OTHER in text, RULE in text) == (True, False)


def test_a_subfolder_outside_git_belongs_to_its_project(world, start):
    (world.project / "docs/api").mkdir(parents=True)
    teach(world, world.project)
    assert RULE in start(world.project / "docs/api")[0]
    teach(world, world.project / "docs", OTHER)
    assert OTHER in context(world, world.project)


def test_dotfiles_in_the_home_folder_do_not_swallow_the_folders_below(world, start):
    teach(world, repository(world.home))
    (world.home / "notes").mkdir()
    assert start(world.home / "notes")[0] == ""
    assert RULE in start(world.home)[0]
    assert len(set(ids(world, world.home, world.home / "notes"))) == 2


@pytest.mark.parametrize("name", ["home", "home/Downloads", "tmp"])
def test_a_catch_all_takes_in_no_subfolder(world, name):
    below = world.folder / name / "thing"
    below.mkdir(parents=True)
    teach(world, below.parent)
    assert context(world, below) == ""
    assert recognise(DataDir.at(world.data), str(below))[1] == str(below)


def test_a_subfolder_keeps_memory_of_its_own(world):
    (docs := world.project / "docs").mkdir()
    teach(world, docs, OTHER)
    teach(world, world.project)
    assert (RULE in context(world, docs), OTHER in context(world, docs)) == (False, True)
    assert recognise(DataDir.at(world.data), str(docs))[1] == str(docs)


@pytest.mark.parametrize("how", ["codex", "claude"])
def test_a_transcript_tells_whose_a_pruned_worktree_was(world, shop, how):
    session = world.session(tool=how, cwd=world.folder / "pruned")
    if how == "codex":
        meta = {"id": session.thread_id, "cwd": session.cwd, "git": {"repository_url": ORIGIN}}
        session.path.write_text("")
        session.write(session.record("session_meta", **meta))
    else:
        session.write(
            {
                "type": "worktree-state",
                "sessionId": session.thread_id,
                "worktreeSession": {"originalCwd": str(shop)},
            }
        )
    session.add(f"From now on, {OTHER}")
    assert world.json("run", "--project", shop)["input_count"] == 1


@pytest.mark.parametrize("origin", ["https://example.com/me/shop.git", None])
def test_a_fork_or_a_templates_child_is_not_joined_but_the_user_is_told(world, shop, origin):
    fork = clone(shop, world.folder / "fork", origin)
    assert context(world, fork) == ""
    [notice] = world.sql("SELECT line FROM notices WHERE subject = 'lookalike'")
    assert "`afterword projects merge {} {}`".format(*ids(world, fork, shop)) in notice["line"]


def test_a_templates_second_child_at_the_path_of_the_first_starts_empty(world):
    template = repository(world.folder / "template")
    child = teach(world, clone(template, world.folder / "child", None))
    shutil.rmtree(child)
    assert context(world, clone(template, child, None)) == ""


def test_clones_of_a_template_part_when_they_get_origins_of_their_own(world, shop):
    second = clone(shop, world.folder / "second")
    assert RULE in context(world, second)
    git(second, "remote", "set-url", "origin", "https://example.com/me/blog")
    assert (context(world, second), RULE in context(world, shop)) == ("", True)


@pytest.mark.parametrize("meanwhile", ["first changes too", "second moves", "first moves", "first goes"])
def test_the_earliest_clone_that_stands_keeps_the_memory(world, shop, meanwhile):
    second = clone(shop, world.folder / "second")
    assert RULE in context(world, second)
    if meanwhile == "second moves":
        second = second.rename(world.folder / "moved")
    elif meanwhile == "first goes":
        shutil.rmtree(shop)
    else:
        if meanwhile == "first moves":
            shop = shop.rename(world.folder / "moved")
            assert RULE in context(world, shop)
        git(shop, "remote", "set-url", "origin", "https://example.com/me/store")
        assert RULE in context(world, shop)
    git(second, "remote", "set-url", "origin", "https://example.com/me/blog")
    assert (RULE in context(world, second)) == (meanwhile == "first goes")


def test_what_the_user_has_merged_outlasts_a_new_origin(world, shop):
    blog = teach(world, repository(world.folder / "blog", "https://example.com/me/blog"), OTHER)
    world.json("projects", "merge", blog, shop)
    git(blog, "remote", "set-url", "origin", "https://example.com/me/journal")
    assert RULE in context(world, blog)


@pytest.mark.parametrize("how", ["setting", "pause"])
def test_a_clone_that_parts_is_still_not_captured(world, shop, how):
    second = clone(shop, world.folder / "second")
    off = ("pause",) if how == "pause" else ("config", "set", "capture.enabled", "false")
    assert world.afterword(*off, "--project", second).code == 0
    git(second, "remote", "set-url", "origin", "https://example.com/me/blog")
    moved = second.rename(world.folder / "moved")
    world.session(f"From now on, {OTHER}", cwd=moved, start=time.time())
    world.afterword("run", "--project", moved)
    assert (context(world, moved), list(world.facts())) == ("", [RULE])


def test_an_origin_that_changes_keeps_the_memory_and_takes_its_clones_along(world, shop):
    git(shop, "remote", "set-url", "origin", "https://example.com/me/store")
    assert context(world, clone(shop, world.folder / "of-the-old")) == ""
    assert RULE in context(world, clone(shop, world.folder / "of-the-new", "ssh://git@example.com/me/store"))
    assert RULE in context(world, shop)


def test_an_origin_with_another_history_is_not_joined_but_a_shallow_clone_is(world, shop):
    assert RULE in context(world, clone(shop, world.folder / "shallow", ORIGIN, "--depth=1"))
    shutil.rmtree(world.folder / "shallow")
    assert context(world, repository(world.folder / "recreated", ORIGIN)) == ""


@pytest.mark.parametrize("template", [True, False])
def test_repositories_with_no_commit_and_no_remote_are_told_apart(world, template):
    one = repository(world.folder / "one", commit=False)
    if not template:
        (one / ".git/description").unlink()
    teach(world, one)
    moved = one.rename(world.folder / "moved")
    assert context(world, repository(one, commit=False)) == ""
    assert RULE in context(world, moved)
    git(moved, "commit", "--allow-empty", "-m", "Start")
    assert RULE in context(world, moved)


def test_git_init_keeps_a_folders_memory_but_a_clone_in_its_place_does_not_get_it(world, shop):
    assert OTHER in context(world, repository(teach(world, world.project, OTHER)))
    (plain := world.folder / "plain").mkdir()
    teach(world, plain, OTHER).rmdir()
    assert context(world, clone(shop, plain, "https://example.com/else")) == ""


@pytest.mark.parametrize("secret", ["hunter2", "hun/ter2", "hun@ter2", "hun#ter2"])
def test_no_password_is_stored(world, secret):
    teach(world, repository(world.project, f"https://sam:{secret}@example.com/team/shop.git?token=ter2"))
    assert world.sql("SELECT origin FROM places") == [{"origin": "example.com/team/shop"}]
    assert files_holding(world.data, "ter2") == []


def test_each_spelling_of_an_address_is_the_same():
    spellings = (ORIGIN, "git@example.com:team/shop", "ssh://git@example.com:22/team/shop.git/")
    assert {bare_address(each) for each in spellings} == {"example.com/team/shop"}


def test_a_query_is_dropped_whole_and_a_number_is_a_port_only_in_a_url():
    for user in ("", "sam:pw@"):
        assert bare_address(f"https://{user}example.com/a?login=me@example.org&key=k") == "example.com/a"
    assert bare_address("git@example.com:1001/lab") == "example.com/1001/lab"


def test_a_repository_without_an_origin_keeps_its_memory_when_it_is_unpacked_again(world):
    notes = teach(world, repository(world.folder / "notes"))
    copy = shutil.copytree(notes, world.folder / "unpacked")
    whole_seconds = int((copy / ".git/description").stat().st_mtime)
    os.utime(copy / ".git/description", (whole_seconds, whole_seconds))
    shutil.rmtree(notes)
    copy.rename(notes)
    assert RULE in context(world, notes)


def test_sessions_stay_with_the_project_that_stood_there(world, shop):
    read = world.session(f"From now on, {OTHER}", cwd=shop)
    world.json("run", "--project", shop)
    world.session("From now on, always use tabs.", cwd=shop / "src")
    moved = shop.rename(world.folder / "moved")
    repository(shop)
    read.add("Thanks.")
    world.session("From now on, always use spaces.", cwd=shop, start=time.time())
    assert world.json("run", "--project", shop)["input_count"] == 1
    assert [word for word in ("main", "tabs", "spaces") if word in context(world, shop)] == ["spaces"]
    world.json("run", "--project", moved)
    assert [word for word in ("main", "tabs", "spaces") if word in context(world, moved)] == ["main", "tabs"]


@pytest.mark.parametrize("by_pattern", [False, True])
def test_capture_stays_off_after_a_move_until_it_is_switched_on(world, shop, by_pattern):
    off = {"capture": {"exclude": [f"{shop.parent}/*"]}}
    world.configure(**(off if by_pattern else {"projects": {str(shop): {"capture": {"enabled": False}}}}))
    moved = shop.rename(world.folder / "moved")
    world.session(f"From now on, {OTHER}", cwd=moved)
    assert world.json("run", "--project", moved)["input_count"] == 0
    world.configure(projects={str(moved): {"capture": {"enabled": True}}})
    assert world.json("run", "--project", moved)["input_count"] == 1


def test_an_entry_for_a_subfolder_stands_for_the_whole_project_after_a_move_too(world, shop):
    (shop / "src").mkdir()
    world.json("config", "set", "capture.enabled", "false", "--project", shop / "src")
    moved = shop.rename(world.folder / "moved")
    world.session(f"From now on, {OTHER}", cwd=moved)
    assert world.json("run", "--project", moved)["input_count"] == 0
    assert world.json("config", "--project", moved)["capture"]["enabled"] is False


def test_capture_stays_off_in_a_repository_inside_one_that_moves(world, shop):
    repository(shop / "vendor/lib")
    world.configure(projects={str(shop): {"capture": {"enabled": False}}})
    inner = shop.rename(world.folder / "moved") / "vendor/lib"
    world.session(f"From now on, {OTHER}", cwd=inner)
    assert world.json("run", "--project", inner)["input_count"] == 0


def test_each_clones_sessions_follow_the_capture_settings_of_its_own_path(world, shop):
    second = clone(shop, world.folder / "second")
    world.configure(projects={str(shop): {"capture": {"enabled": False}}})
    world.session("From now on, always use tabs.", cwd=shop)
    world.session("From now on, always use spaces.", cwd=second)
    world.json("run", "--all")
    assert [word for word in ("tabs", "spaces") if word in context(world, shop)] == ["spaces"]


def test_an_export_follows_a_move_and_never_reaches_a_stranger(world, shop):
    world.afterword("export", shop / "AGENTS.md", "--project", shop)
    second = clone(shop, world.folder / "second")
    moved = shop.rename(world.folder / "moved")
    teach(world, moved, OTHER)
    assert OTHER in (moved / "AGENTS.md").read_text()
    shutil.rmtree(moved / ".git")
    context(world, repository(moved))
    teach(world, second, "Always use tabs.")
    assert "tabs" not in (moved / "AGENTS.md").read_text()


def test_the_api_and_a_recovery_know_a_moved_project(world, shop):
    before = ids(world, shop)
    moved = shop.rename(world.folder / "moved")
    with Memory(moved) as memory:
        assert RULE in memory.context()
    (world.data / "afterword.db").unlink()
    assert "1 entry came back" in world.afterword("status", "--project", moved).err
    assert (ids(world, moved), RULE in context(world, moved)) == (before, True)


def test_a_project_of_version_0_1_keeps_its_id_and_is_then_found_again(world, shop):
    fixture = REPOSITORY / "tests/upgrade/0.1"
    shutil.rmtree(world.data)
    shutil.copytree(fixture / "data", world.data)
    with closing(sqlite3.connect(world.data / "afterword.db")) as db:
        db.executescript((fixture / "afterword.sql").read_text())
        db.execute("UPDATE projects SET root = ? WHERE id != 'global'", (bytes(shop),))
        db.commit()
    old_id = Project("/home/dev/bakery").id
    assert ids(world, clone(shop, world.folder / "second"), shop) == [old_id, old_id]
    assert ids(world, shop.rename(world.folder / "moved")) == [old_id]
