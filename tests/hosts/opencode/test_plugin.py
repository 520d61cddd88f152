"""Our plugin in both versions of the real OpenCode. A start costs seconds, so each test shows a lot."""

import json
import os
import subprocess
import urllib.request
from base64 import b64encode
from contextlib import contextmanager

import pytest

from orchestrator.hosts.opencode.database import session_ids
from tests.hosts.test_real_recall import BY_PATH, NEVER, NEW, OLD, ONCE, SYMPTOM, TESTED, WAY_OUT, refs
from tests.support.hosts import hooks_file
from tests.support.memories import add, publish
from tests.support.world import AFTERWORD, make_repository, wait_for

NO_DIST = "Leave dist alone."


def remember(world, text, *check):
    id_ = world.json("remember", text)["id"]
    if check:
        world.json("enforce", id_, *check, "--yes")
    return id_


@pytest.fixture(autouse=True)
def project(world):
    make_repository(world.project)
    world.configure(capture={"enabled": False}, consolidate={"agent": "builtin"})


def turns_of(world, cli):
    [id_] = session_ids(str(cli.database))
    reading = world.json("read", f"{cli.database}#{id_}")
    assert reading["skipped"] == {}
    return [(turn["role"], turn["text"].strip()) for turn in reading["turns"]]


@pytest.mark.parametrize("version", [1, 2])
def test_a_session_gets_memory_checks_reminders_and_mcp_and_teaches_none_of_it_back(world, start, version):
    cli = start(version)
    remember(world, ONCE, "--command", "git tag")
    remember(world, NO_DIST, "--edit", "dist/**", "--block")
    add(world, WAY_OUT, kind="pitfall", symptom=SYMPTOM)
    publish(world)
    (world.project / "migrations").mkdir()
    (world.project / "migrations/1.sql").write_text("select 1;\n")
    assert world.afterword("install", "opencode", "--mcp").code == 0
    steps = [
        *[cli.runs("git tag made")] * 2,
        cli.writes("dist/a.js", "x"),
        cli.runs("git rev-parse --verify nothing"),
        cli.reads("migrations/1.sql"),
        *cli.delegates("look around"),
        cli.searches_by_mcp("migration")[0],
        cli.says("Done."),
    ]
    seen, of_subagent = [], []

    def step(request):
        if "release it" not in request.text:
            of_subagent.append(request.text.count(ONCE))
            return cli.says("Found.")
        if not seen:
            subprocess.run([AFTERWORD, "remember", BY_PATH, "--when", "path:migrations/**"], check=True)
        seen.append((*(request.text.count(each) for each in (ONCE, NO_DIST, WAY_OUT, BY_PATH)), refs(world)))
        return steps.pop(0)

    cli.script = [step]
    cli.chat("release it")

    assert seen == [
        (1, 1, 1, 0, []),
        (2, 1, 1, 0, []),
        (2, 1, 1, 0, ["made"]),
        (2, 2, 1, 0, ["made"]),
        (2, 2, 2, 0, ["made"]),
        (2, 2, 2, 1, ["made"]),
        (2, 2, 2, 1, ["made"]),
        (2, 2, 2, 2, ["made"]),
    ]
    assert (of_subagent, (world.project / "dist").exists()) == ([1], False)
    turns = turns_of(world, cli)
    assert [text for role, text in turns if role == "user"] == ["release it"]
    assert any(SYMPTOM in text for role, text in turns if role == "output")
    assert [each for each in (ONCE, NO_DIST, WAY_OUT, BY_PATH) if each in str(turns)] == []


@contextmanager
def serving(world):
    """OpenCode's server, which its terminal interface talks to. Gives a function that posts to it."""
    env = os.environ | {"OPENCODE_SERVER_PASSWORD": "dummy", "OPENCODE_PASSWORD": "dummy"}
    argv = ["opencode", "serve", "--hostname", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            url = next(line for line in server.stdout if "http://" in line).split()[-1]
            login = b64encode(b"opencode:dummy").decode()
            headers = {"content-type": "application/json", "authorization": f"Basic {login}"}

            def post(path, **body):
                request = urllib.request.Request(url + path, json.dumps(body).encode(), headers)
                with urllib.request.urlopen(request, timeout=90) as response:
                    return json.loads(response.read() or "null")

            yield post
        finally:
            server.terminate()


class Conversation1:
    def __init__(self, post):
        self.post, self.path = post, f"/session/{post('/session', title='Chat')['id']}"

    def says(self, text):
        self.post(f"{self.path}/message", parts=[{"type": "text", "text": text}])

    def compacts(self):
        self.post(f"{self.path}/summarize", providerID="mock", modelID="scripted")


class Conversation2:
    def __init__(self, post):
        created = post("/api/session", title="Chat", location={"directory": os.getcwd()})
        self.post, self.path = post, f"/api/session/{created['data']['id']}"

    def says(self, text):
        self.post(f"{self.path}/prompt", text=text)

    def compacts(self):
        self.post(f"{self.path}/compact")


@pytest.mark.parametrize("version", [1, 2])
def test_an_open_session_is_sent_back_once_and_told_of_changes_also_after_a_compaction(world, start, version):
    cli = start(version)
    cli.update_settings(command={"ship": {"template": "Always ship $ARGUMENTS by noon."}})
    remember(world, TESTED, "--finish", "--after", "git status")
    old = remember(world, OLD)
    assert world.afterword("install", "opencode").code == 0

    def request(number):
        wait_for(lambda: len(cli.requests) >= number, seconds=90)
        return cli.requests[number - 1].text

    def turns_end(count):
        states = world.data.glob("*/*.json")
        return any(f'"turns": {count}' in file.read_text() for file in states)

    with serving(world) as post:
        conversation = {1: Conversation1, 2: Conversation2}[version](post)
        cli.script = [cli.writes("a.ts", "x"), cli.says("## Objective\nDone.")]
        conversation.says("build it")
        assert [request(number).count(TESTED) for number in (1, 2, 3)] == [1, 1, 2]
        wait_for(lambda: turns_end(2))
        assert len(cli.requests) == 3

        world.json("remember", NEW, "--replaces", old)
        conversation.says("go on")
        assert (request(4).count(OLD), request(4).count(NEW)) == (2, 1)
        wait_for(lambda: turns_end(3))

        conversation.compacts()
        request(5)
        conversation.says("and now?")
        system = next(each for each in json.loads(request(6))["messages"] if each["role"] == "system")
        assert (OLD in str(system), NEW in str(system)) == (False, True)

        if version == 1:
            post(f"{conversation.path}/command", command="ship", arguments="cakes")
            assert "Always ship cakes by noon." in request(7)
    typed = [text for role, text in turns_of(world, cli) if role == "user"]
    assert typed == ["build it", "go on", "and now?", *["/ship cakes"] * (version == 1)]


def test_version_2_runs_its_tools_when_our_program_is_gone(world, start):
    cli = start(2)
    remember(world, NEVER, "--command", "git branch", "--block")
    world.afterword("install", "opencode", "--mcp")
    for file in hooks_file("opencode", world.home).parent.iterdir():
        file.write_text(file.read_text().replace("/bin/afterword", "/gone/afterword"))
    cli.script = [cli.runs("git branch made"), cli.says("Done.")]
    cli.chat("hello")
    assert refs(world) == ["made"]


def test_a_session_can_run_the_search_that_the_preamble_points_to(world, start):
    cli = start(1)
    add(world, "The depot is in Leith.")
    publish(world)
    world.afterword("install", "opencode")
    command = world.afterword("context").out.split("`")[1].replace("WORDS", "depot")
    cli.script = [cli.runs(command), cli.says("Seen.")]
    cli.chat("look it up")
    assert [request.text.count("The depot is in Leith.") for request in cli.requests] == [1, 2]
