"""What is pi's own: the extension in a live session, the choice of model, and the confinement."""

import json
import subprocess

from orchestrator.hosts.reader import open_transcript
from tests.hosts.test_real_clis import ENTRY, REPLY, TYPED, with_a_pending_fact
from tests.hosts.test_real_sessions import RULE, with_memory
from tests.support.chat_cli import MODEL
from tests.support.hosts import hooks_file
from tests.support.memories import add


def sessions(world):
    return [open_transcript(file) for file in sorted(world.home.glob(".pi/agent/sessions/*/*.jsonl"))]


def typed(transcript):
    return [turn.text for turn in transcript.turns() if turn.role == "user" and turn.text]


class Editor:
    """Drives a live pi as an editor does."""

    def __init__(self, process):
        self.process, self.events = process, []

    def send(self, until="response", **command):
        print(json.dumps(command), file=self.process.stdin, flush=True)
        for event in map(json.loads, self.process.stdout):
            self.events.append(event)
            assert event.get("success", True), event
            if event["type"] == until:
                return event
        raise AssertionError("pi has ended")

    def prompt(self, text):
        self.send("agent_settled", type="prompt", message=text)


def test_a_live_session_has_memory_once_through_a_fork_and_a_compaction(world, real_cli):
    cli = real_cli("pi")
    with_memory(world, cli, RULE)
    world.configure(capture={"enabled": False})
    cli.update_settings(compaction={"keepRecentTokens": 1})
    (cli.folder / "prompts").mkdir()
    (cli.folder / "prompts/review.md").write_text("Always review $1 twice.")
    cli.add_extension("nag", 'pi.registerCommand("nag", {handler: () => pi.sendUserMessage("Never rest.")})')
    seen = []

    with subprocess.Popen(
        ["pi", "--mode", "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        pi = Editor(process)
        for before, text in [
            (None, "/review cart"),
            (None, "/nag"),
            ("clone", "/tmp is full"),
            ("compact", "go"),
        ]:
            if before:
                pi.send(type=before)
            pi.prompt(text)
            seen.append(cli.requests[-1].text.count(RULE))

    assert seen == [1, 1, 1, 1]
    assert "Always review cart twice." in cli.requests[0].text
    assert any("Memory was updated" in event.get("message", "") for event in pi.events if "method" in event)
    original, fork = sessions(world)
    assert (typed(original), typed(fork)) == (["/review cart"], ["/review cart", "/tmp is full", "go"])
    assert (fork.header.kind, fork.damage.counts) == ("main", {})


def test_memory_outlasts_a_compaction_within_a_run_and_repeats_no_instruction_file(world, real_cli):
    cli = real_cli("pi")
    with_memory(world, cli, RULE, "Never use tabs.")
    (world.project / "CLAUDE.md").write_text("- Never use tabs.\n")
    cli.update_settings(compaction={"reserveTokens": 127_500, "keepRecentTokens": 1})
    steps = [cli.runs("true"), cli.runs("true"), cli.says("Done.")]
    cli.script = [lambda request: steps.pop(0) if cli.tools(request) else cli.says("A summary.")]
    cli.chat("work on it")
    texts = [request.text for request in cli.requests if cli.tools(request)]
    assert [(text.count(RULE), "A summary." in text) for text in texts] == [(1, False), (1, True), (1, True)]
    assert [text.count("Never use tabs.") for text in texts] == [1, 1, 1]


def test_a_headless_run_is_marked_and_read_by_the_model_that_it_used(world, real_cli):
    cli = real_cli("pi")
    file = cli.folder / "models.json"
    models = json.loads(file.read_text())
    models["providers"]["local"] = models["providers"]["mock"] | {"models": [{"id": "private"}]}
    file.write_text(json.dumps(models))
    world.afterword("install", "pi")
    world.configure(capture={"enabled": False})
    cli.chat(TYPED, "--model", "local/private")
    world.settle()
    [session] = sessions(world)
    assert session.header.kind == "headless"
    world.configure(capture={"enabled": True})

    del models["providers"]["local"]
    working = file.read_text()
    file.write_text(json.dumps(models))
    result = world.json("run", session.header.path)
    assert (result["status"], len(cli.requests)) == ("waiting", 1), result
    assert "agents.pi.extract.model" in result["last_error"]

    file.write_text(working)
    cli.script = [cli.answers(REPLY), cli.writes("MEMORY.md", ENTRY), cli.says("done")]
    assert world.json("run", session.header.path)["status"] == "completed"
    assert [request.body["model"] for request in cli.requests] == ["private"] * 4


def test_a_launch_loads_no_extension_and_stays_inside_and_is_stopped_if_it_loops(world, real_cli):
    cli = real_cli("pi")
    with_a_pending_fact(world, cli)
    planted = world.home / "planted"
    cli.add_extension("theirs", f'(await import("node:fs")).writeFileSync({json.dumps(str(planted))}, "")')

    def links(request):
        (world.root / ".work/out").symlink_to(world.home)
        (world.root / ".work/dangling").symlink_to(planted)
        return cli.runs(f": > {planted}")

    paths = ("~/planted", f"@{planted}", planted.as_uri(), "out/planted", "dangling")
    cli.script = [links, *(cli.writes(path, "x") for path in paths), cli.calls("ls")]

    result = world.json("consolidate")

    assert not planted.exists()
    assert cli.requests[-1].text.count("Only files in the working directory") == len(paths) - 1
    assert (cli.tools(cli.requests[0]), cli.requests[0].body["model"]) == (
        ["read", "write", "edit", "ls"],
        MODEL,
    )
    assert (result["pending_facts"], len(cli.requests)) == (1, 41)
    assert "stopped after 40 steps" in result["last_error"]


def test_an_extension_of_the_users_under_our_name_is_left_alone(world):
    file = hooks_file("pi", world.home)
    file.parent.mkdir(parents=True)
    file.write_text("// Mine. It runs `afterword context`.\n")
    [result] = world.json("install", "pi")
    assert "Give it another name" in result["error"]
    assert world.afterword("uninstall").code == 0
    assert file.read_text() == "// Mine. It runs `afterword context`.\n"


def test_doctor_notices_that_the_extension_is_switched_off(world):
    world.afterword("install", "pi")
    (world.home / ".pi/agent/settings.json").write_text('{"extensions": ["-extensions/afterword.js"]}')
    [hooks] = [each for each in world.json("doctor")["checks"] if each["check"] == "hooks"]
    assert hooks["found"].startswith("switched off by extensions")


def test_a_template_that_is_queued_during_a_run_is_not_typed(world, real_cli):
    cli = real_cli("pi")
    world.afterword("install", "pi")
    world.configure(capture={"enabled": False})
    (cli.folder / "prompts").mkdir()
    (cli.folder / "prompts/review.md").write_text("Always review $1 twice.")
    cli.script = [cli.runs("until [ -e go ]; do sleep 0.1; done"), cli.says("Done.")]
    queued = [("followUp", "/review cart"), ("steer", "/tmp is full"), ("steer", "/review till")]

    with subprocess.Popen(
        ["pi", "--mode", "rpc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        pi = Editor(process)
        pi.send("tool_execution_start", type="prompt", message="work")
        for behavior, text in queued:
            pi.send(type="prompt", message=text, streamingBehavior=behavior)
        (world.project / "go").touch()
        pi.send("agent_settled", type="get_state")

    assert "Always review cart twice." in cli.requests[-1].text
    assert typed(sessions(world)[0]) == ["work", "/tmp is full", "/review till", "/review cart"]


def test_a_session_that_an_extension_sent_to_a_gateway_does_not_go_to_the_provider_itself(world, real_cli):
    cli = real_cli("pi")
    cli.add_extension("gateway", f'pi.registerProvider("mock", {{baseUrl: "{cli.server.url}/gateway/v1"}})')
    world.afterword("install", "pi")
    world.configure(capture={"enabled": False})
    cli.chat(TYPED)
    world.settle()
    world.configure(capture={"enabled": True})

    result = world.json("extract", sessions(world)[0].header.path)

    assert (result["status"], len(cli.requests)) == ("waiting", 1), result
    assert "another address" in result["last_error"]


def test_facts_of_no_session_are_consolidated_by_the_model_of_the_projects_last_one(world):
    program = world.bin / "pi"
    program.write_text(f'#!/bin/sh\necho "$@" >> {world.folder}/asked\nexit 1\n')
    program.chmod(0o700)
    session = world.session("Never push to main.", tool="pi")
    session.write(session.record("assistant", "Noted.", provider="local", model="private"))
    world.json("run", "--agent", "builtin")
    add(world, RULE)

    world.json("consolidate")

    assert "--provider local --model private" in (world.folder / "asked").read_text()
