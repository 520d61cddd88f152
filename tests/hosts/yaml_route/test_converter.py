"""`transcripts.convert` makes any file a session. One that breaks is named, and loses nothing."""

import json
import os

import pytest

from orchestrator.hosts import converter

# Each line of a log is something that the user typed.
TO_MESSAGES = """sed 's|.*|{"role": "user", "content": "&", "cwd": "%s"}|' "$1" """
BREAKAGES = {
    "echo no such table >&2; exit 3": "ended with exit code 3 (no such table)",
    "sleep 60 & sleep 60": "did not finish in 0.5 s",
    "echo hello": "printed something that is not JSON messages",
    """echo '{"role": "user", "content": "Rule one."}'; echo '{"role": '""": "is not JSON messages",
    """echo '{"who": "me"}'""": "printed no message with a `role` and `content`",
    "cat /dev/zero": "printed over 1 MB",
}


@pytest.fixture
def script(world):
    """The converter of a host `acme`. It counts its runs."""
    file = world.folder / "convert.sh"
    world.agent(name="acme")
    argv = ["sh", "-c", f"echo >> {world.folder}/runs; . {file}", "sh", "{path}"]
    layout = {"home": "~/.acme", "globs": ["*.log"], "convert": argv}
    world.configure(agents={"acme": {"transcripts": layout}}, capture={"min_idle_minutes": 0})
    file.write_text(TO_MESSAGES % world.project)
    return file


def log(world, text, name="one.log"):
    file = world.home / ".acme" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    return file


def runs(world):
    return len((world.folder / "runs").read_text())


def test_a_converted_session_goes_to_its_host_and_only_its_news_is_read(world, script):
    file = log(world, "Rule one.\n", "a 'b' $(exit) {path}.log")
    assert world.json("run")["live_facts"] == 1
    assert runs(world) == 1
    assert (world.json("run")["status"], runs(world)) == ("idle", 1)
    file.write_text("Rule one.\nRule two.\n")
    assert world.json("run")["live_facts"] == 2
    assert '"Rule one."' not in world.prompts("extract", "acme")[1].rpartition("one turn a line")[2]
    assert [turn["text"] for turn in world.json("read", file)["turns"]] == ["Rule one.", "Rule two."]


@pytest.mark.parametrize(("code", "cause"), BREAKAGES.items())
def test_a_broken_converter_is_named_and_moves_no_cursor(world, script, code, cause, monkeypatch):
    monkeypatch.setattr(converter, "MAX_BYTES", 1_000_000)
    seconds = 0.5 if "sleep" in code else 30
    world.configure(agents={"acme": {"transcripts": {"convert_timeout_seconds": seconds}}})
    file, working = log(world, "Rule one.\n"), script.read_text()
    script.write_text(code)

    result = world.afterword("run", "--json")

    assert (result.code, result.json["reason"]) == (1, "convert_failed")
    message = result.json["last_error"]
    assert message.startswith(f"{file} was not read: agents.acme.transcripts.convert ") and cause in message
    assert message in world.afterword("status").out
    assert (world.sql("SELECT * FROM read_turns"), world.processes()) == ([], [])
    script.write_text(working)
    assert world.json("extract", "--agent", "acme")["pending_facts"] == 1
    assert "Problem" not in world.afterword("status").out


def test_a_converter_that_is_not_installed_is_named(world, script):
    world.configure(agents={"acme": {"transcripts": {"convert": ["acme-export", "{path}"]}}})
    result = world.afterword("read", log(world, "Rule one.\n"))
    assert (result.code, "could not start acme-export (No such file" in result.err) == (1, True)


def test_a_converter_that_always_hangs_is_given_up(world, script):
    world.configure(agents={"acme": {"transcripts": {"convert_timeout_seconds": 0.3}}})
    script.write_text("sleep 60")
    for number in range(5):
        log(world, "Rule one.\n", f"{number}.log")
    world.afterword("run")
    assert (runs(world), "It failed on 4 more sessions too." in world.afterword("status").out) == (2, True)


def test_the_background_tries_a_failure_again_only_when_the_session_changes_and_says_so(world, script):
    script.write_text("exit 1")
    world.afterword("watch", "--once")
    file = log(world, "Rule one.\n")
    os.utime(file, (later := file.stat().st_mtime + 1, later))
    for _ in range(2):
        world.afterword("watch", "--once")
    assert runs(world) == 1
    assert "The converter of acme fails" in json.dumps(world.sql("SELECT line FROM notices"))
    assert "converter" in [check["check"] for check in world.json("doctor")["checks"] if not check["ok"]]
    file.write_text("Rule one.\nRule two.\n")
    os.utime(file, (later + 1, later + 1))
    world.afterword("watch", "--once")
    assert runs(world) == 2


def test_a_converter_must_be_told_the_file(world):
    world.configure(agents={"acme": {"transcripts": {"home": "~", "globs": [], "convert": ["cat"]}}})
    assert 'agents.acme.transcripts.convert needs the argument "{path}"' in world.afterword("config").err
