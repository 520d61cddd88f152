"""`--help`, and completion in a real shell."""

import re
import subprocess
from pathlib import Path

import pytest
import typer

from orchestrator.cli import overview
from orchestrator.cli.main import app
from tests.support.world import AFTERWORD

COMMANDS = typer.main.get_command(app).commands


def listed(world):
    """The lines under each heading of `--help`."""
    sections = re.findall(r"(?m)^(\w[\w ]+):\n((?:  .*\n)+)", world.afterword("--help").out)
    return {heading: lines.splitlines() for heading, lines in sections if heading != "Options"}


def test_help_lists_each_command_once_with_the_everyday_ones_first(world):
    groups = listed(world)
    names = [line.split()[0] for lines in groups.values() for line in lines if line[2] != " "]
    assert (next(iter(groups)), names[0]) == ("Every day", "status")
    assert sorted(names) == sorted(name for name, command in COMMANDS.items() if not command.hidden)


def test_a_command_in_no_group_is_still_listed(world, monkeypatch):
    monkeypatch.setitem(overview.GROUPS, "Every day", overview.GROUPS["Every day"][1:])
    assert "status" in [line.split()[0] for line in listed(world)["Other"]]


@pytest.mark.parametrize("columns", [60, 80])
@pytest.mark.parametrize("command", [(), ("projects",)])
def test_help_fits_the_terminal_and_cuts_no_sentence(world, monkeypatch, command, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    lines = world.afterword(*command, "--help").out.splitlines()[2:]
    assert [line for line in lines if len(line) > columns or line.endswith("...")] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_h_alone_shows_the_help_and_stores_nothing(world, name):
    ran = world.afterword(name, "-h")
    assert (ran.code, ran.out.startswith(f"Usage: afterword {name} "), world.data.exists()) == (
        0,
        True,
        False,
    )


@pytest.mark.parametrize("name", COMMANDS)
def test_help_names_no_value_after_its_type(world, name):
    assert re.findall(r"<[a-z][a-z |]*>", world.afterword(name, "--help").out) == []


def test_h_among_other_words_is_text(world):
    assert world.json("remember", "Check", "df", "-h", "first.")["text"] == "Check df -h first."


@pytest.fixture
def complete(world, monkeypatch):
    """What the command answers when bash asks about a line."""

    def answer(line):
        words = ["afterword", *line.split(" ")]
        monkeypatch.setenv("_AFTERWORD_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", "\n".join(words))
        monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
        return world.afterword().out.split()

    return answer


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("ro", ["rollback"]),
        ("--version ro", ["rollback"]),
        ("run --d", ["--dry-run"]),
        ("projects m", ["move", "merge"]),
        ("review ap", ["approve"]),
        ("install claude ge", ["gemini"]),
        ("run --agent b", ["builtin"]),
        ("run --agent cl", ["claude"]),
        ("import --from cc", ["ccw"]),
        ("config set bu", ["budget.runs_per_day", "budget.tokens_per_day"]),
        ("config unset agents.codex.extract.m", ["agents.codex.extract.model"]),
        ("backup ", []),  # The shell then offers files.
    ],
)
def test_completion_offers_what_fits_and_creates_nothing(world, complete, line, offered):
    assert complete(line) == offered
    assert (world.data.exists(), list(world.home.iterdir())) == (False, [])


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_script_is_only_printed(world, shell):
    assert f"_AFTERWORD_COMPLETE=complete_{shell}" in world.afterword("completion", shell).out
    assert (world.data.exists(), list(world.home.iterdir())) == (False, [])


@pytest.mark.slow
def test_bash_completes_with_the_line_from_the_manual(world):
    (world.bin / "afterword").symlink_to(Path(AFTERWORD))
    script = """
        eval "$(afterword completion bash)"
        read -ra registered <<< "$(complete -p afterword)"
        COMP_WORDS=(afterword uninstall cl) COMP_CWORD=2
        "${registered[-2]}" afterword
        echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr, world.data.exists()) == ("claude\n", "", False)
