"""What long work shows, in a pipe and in a terminal."""

import pytest

from orchestrator.cli import output
from orchestrator.store.facts import fact_id
from tests.support.terminal import in_a_terminal
from tests.support.world import git

RULE = "Use pnpm for packages."


def test_slow_work_says_in_a_pipe_what_it_does_and_leaves_the_json_alone(world, monkeypatch):
    other, archive, notes = world.folder / "other", world.folder / "all.tar.gz", world.folder / "notes.jsonl"
    other.mkdir()
    notes.write_text('{"thread_id": "t", "rollout_summary": "CI.", "raw_memory": "- Builds need 8 GB."}')
    git(world.folder, "init", "--bare", "remote.git")
    (world.home / ".gitconfig").write_text("[user]\nemail = me@example.com\n")
    world.afterword("remember", RULE)
    monkeypatch.setattr(output, "QUIET_SECONDS", 0)
    for arguments, doing in [
        (["run", "--dry-run"], "Looking for what is new"),
        (["import", notes, "--project", other], "Importing"),
        (["sync", world.folder / "remote.git", "--name", "shop"], "Exchanging facts with the remote"),
        (["enforce", fact_id(RULE), "--command", "npm", "--yes"], "Trying the check on recent sessions"),
        (["backup", archive], "Writing the backup"),
        (["projects", "merge", other, world.project], "Taking a backup, and merging"),
        (["restore", archive, "--yes"], "Restoring"),
        (["forget", fact_id(RULE)], "Erasing"),
        (["projects", "remove", other, "--yes"], "Erasing"),
    ]:
        ran = world.afterword(*arguments, "--json")
        assert (ran.code, doing in ran.err.splitlines(), bool(ran.json)) == (0, True, True), ran.err


def test_quick_work_says_nothing_in_a_pipe(capsys):
    with output.progress("Working"):
        pass
    assert capsys.readouterr().err == ""


@pytest.mark.slow
def test_in_a_terminal_the_clock_is_gone_before_a_question(world):
    world.afterword("remember", RULE)
    arguments = ("enforce", fact_id(RULE), "--command", "npm")
    code, shown = in_a_terminal(b"y\n", *arguments, PYTHONIOENCODING="latin-1")
    before, _, after = shown.partition("Rule:")
    assert (code, "Trying the check on recent sessions" in before, "\\u" in before) == (0, True, False)
    assert ("Make this check?" in after, "\x1b" in after) == (True, False)


@pytest.mark.slow
def test_a_terminal_that_cannot_redraw_gets_plain_lines(world):
    code, shown = in_a_terminal(b"", "backup", "all.tar.gz", TERM="dumb")
    assert (code, shown.removeprefix("Writing the backup\r\n")[:5]) == (0, "Wrote")
