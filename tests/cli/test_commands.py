"""The command line as a whole, and what the README promises."""

import re
import shlex
import subprocess
import sys

import pytest

from orchestrator.shipped import SHIPPED
from tests.support.world import AFTERWORD, REPOSITORY

STATE = {"status", "reason", "memory_md_exists", "input_count", "pending_facts", "last_run", "last_error"}


def test_the_examples_give_three_rules_and_two_pitfalls(world):
    world.json("run", REPOSITORY / "examples/sessions", "--agent", "builtin", "--project", world.project)
    assert re.findall(r"(?m)^- (.*) \[f:", world.handbook) == [
        "From now on, write customer-facing text in British English.",
        "Don't commit unless I ask.",
        "Never use floats for money, we keep amounts in integer cents.",
        "`alembic` fails here; `APP_ENV=dev alembic` works.",
        "`pytest` fails here; `uv run pytest` works.",
    ]


@pytest.mark.parametrize("command", ["run", "extract", "consolidate", "status"])
def test_with_nothing_to_do_a_command_is_idle(world, command):
    result = world.afterword(command, "--json")
    assert (result.code, result.json["status"], result.json["last_run"]) == (0, "idle", None)
    assert result.json.keys() >= STATE
    assert not (world.data / "memory").exists()


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["run", "nowhere.jsonl"], "nowhere.jsonl is not a file"),
        (["run", "--agent", "gemeni"], "Did you mean 'gemini'?"),
        (["run", "--all", "."], "--all cannot go with"),
        (["status", "--project", "nowhere"], "nowhere is not a folder"),
        (["status", "--project", "~nobody-at-all"], "is not a folder"),
        (["import", "nowhere"], "nowhere cannot be read"),
        (["read", "."], "is not a file"),
        (["rn"], "No such command"),
    ],
)
def test_bad_usage_exits_2_and_names_the_cause(world, arguments, told):
    result = world.afterword(*arguments)
    assert (result.code, told in result.err) == (2, True), result.err


def test_progress_goes_to_stderr_and_status_exits_0_even_after_a_failure(world):
    world.agent(consolidate="sys.exit(1)")
    world.session("Rule one is this.")
    result = world.afterword("run", "--json")
    assert all(step in result.err for step in ("Reading claude session", "Consolidating 1 fact with fake"))
    status = world.afterword("status", "--json")
    assert (result.code, status.code, status.json["status"]) == (1, 0, "error")


def test_the_project_may_be_named_before_the_command(world):
    assert world.afterword("--project", world.home, "path").out == f"{world.root_of(world.home)}\n"
    assert world.afterword("path").out == f"{world.root}\n"


@pytest.mark.parametrize("name", ["extract.md", "consolidate.md"])
def test_the_prompts_stay_small(name):
    assert (SHIPPED / "templates" / name).stat().st_size < 3000


def suggested(result):
    return shlex.split(re.search("`afterword ([^`]+)`", result.out + result.err)[1])


@pytest.mark.parametrize("scope", [["--global"], ["--project", "../it's here"]])
def test_the_undo_that_a_rollback_prints_acts_on_the_same_memory(world, scope):
    (world.folder / "it's here").mkdir()
    world.afterword("remember", "A rule.", *scope)
    world.afterword(*suggested(world.afterword("rollback", *scope)))
    assert "A rule." in world.afterword("export", *scope).out


@pytest.mark.parametrize(
    "command", [["history", "9"], ["rollback", "9"], ["review", "approve"], ["sync"]], ids=" ".join
)
def test_a_command_that_an_error_suggests_keeps_global(world, command):
    world.afterword("remember", "A rule.", "--global")
    assert suggested(world.afterword(*command, "--global"))[-1] == "--global"


@pytest.mark.parametrize(
    "command", [["pause"], ["recap"], ["why", "nothing"], ["show", "memory://root/x"]], ids=" ".join
)
def test_a_suggested_command_keeps_the_project(world, command):
    assert suggested(world.afterword("--project", world.home, *command))[-2:] == [
        "--project",
        str(world.home),
    ]


def in_shell(script):
    return subprocess.run(["sh", "-c", script, AFTERWORD], capture_output=True, text=True)


def test_a_deleted_working_directory_is_named(world):
    world.project.rmdir()
    assert "the current folder no longer exists" in world.afterword("status").err


def test_a_project_can_be_named_from_a_deleted_working_directory(world):
    world.project.rmdir()
    assert world.afterword("remember", "A rule.", "--project", world.home).code == 0


@pytest.mark.parametrize("closing", [">&-", "<&- >&- 2>&-"])
@pytest.mark.slow
def test_a_command_does_its_work_with_its_streams_closed(world, closing):
    done = in_shell(f'"$0" remember "A rule." {closing}')
    assert (done.returncode, done.stderr, list(world.facts())) == (0, "", ["A rule."])


def test_output_that_cannot_be_written_is_named():
    assert in_shell('"$0" path 1</dev/null').stderr == (
        "afterword: the output cannot be written: Bad file descriptor.\n"
    )


@pytest.mark.slow
def test_a_reader_that_has_left_ends_a_command_quietly():
    assert in_shell('"$0" config | true').stderr == ""


@pytest.mark.parametrize("command", ["status", "--help"])
def test_a_quick_command_imports_no_slow_library(world, command):
    world.json("run", REPOSITORY / "examples/sessions", "--agent", "builtin")
    world.json("status")  # The first one after a change checks the settings.
    argv = [sys.executable, "-X", "importtime", AFTERWORD, command]
    timings = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    imported = set(re.findall(r"(?m)\| +(\w+)", timings))
    slow = {"bs4", "jinja2", "markdown_it", "mcp", "psutil", "pydantic", "rich", "sh", "tomlkit", "yaml"}
    assert "typer" in imported
    assert imported & slow == set()
