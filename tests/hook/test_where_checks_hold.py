"""A check holds wherever in the project a call acts, and whatever else the call does."""

import pytest

from tests.support.hooked import Pane
from tests.support.world import git, make_repository

PATCH = "apply_patch <<'E'\n*** Begin Patch\n*** Add File: a.py\n+x\n*** End Patch\nE\n"


@pytest.fixture
def pane(world):
    make_repository(world.project)
    world.afterword("install", "claude")
    for rule, check in {
        "Never edit the build.": ["--edit", "dist/**", "--block"],
        "Lint before you commit.": ["--command", "git commit", "--after", "make lint", "--block"],
    }.items():
        world.json("enforce", world.json("remember", rule)["id"], *check, "--yes")
    pane = Pane(world)
    pane.starts()
    return pane


def may_edit(pane, path, **fields):
    return not pane.fire("PreToolUse", tool_name="Write", tool_input={"file_path": str(path)}, **fields)


def test_an_edit_in_another_worktree_is_stopped_and_one_in_another_repository_is_not(world, pane):
    trees = [world.project / ".worktrees/x", world.folder / "beside"]
    for tree in trees:
        git(world.project, "worktree", "add", tree)
    trees.append(make_repository(world.folder / "other"))
    assert [may_edit(pane, tree / "dist/a.js") for tree in trees] == [False, False, True]


def test_checks_hold_after_the_agent_has_stepped_into_a_repository_inside(world, pane):
    inside = {"cwd": str(make_repository(world.project / "lib"))}
    assert not may_edit(pane, "../dist/a.js", **inside)
    assert pane.fire("PreToolUse", tool_name="Bash", tool_input={"command": "cd .. && git commit"}, **inside)


def test_a_shell_call_that_applies_a_patch_is_both_an_edit_and_its_commands(pane):
    assert pane.is_stopped(f"{PATCH}git commit -am x")
    pane.runs(f"{PATCH}make lint")
    assert not pane.is_stopped("git commit")
    pane.runs(PATCH)
    assert pane.is_stopped("git commit")


def test_a_failure_later_in_a_list_does_not_undo_a_command_that_had_passed(pane):
    def fails(command):
        pane.fire(
            "PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error="Exit code 1"
        )

    pane.runs("make lint")
    fails("make lint && git push")
    assert not pane.is_stopped("git commit")
    fails("make lint")
    assert pane.is_stopped("git commit")
