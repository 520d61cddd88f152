"""Checks, reminders and updates in the real CLIs, as the model sees them."""

import subprocess

import pytest

from tests.support.memories import add, publish
from tests.support.world import AFTERWORD, make_repository

ONCE, NEVER, TESTED = "Ask before you tag.", "Never make a branch.", "Run the linter before you finish."
BY_PATH, OLD, NEW = "Never edit an applied migration.", "Deploy to Heroku.", "Deploy to Fly."
WAY_OUT, SYMPTOM = "Fetch first if a revision is unknown.", "Needed a single revision"


@pytest.fixture
def remember(world):
    make_repository(world.project)
    world.configure(capture={"enabled": False}, consolidate={"agent": "builtin"})

    def remember(text, *check):
        id_ = world.json("remember", text)["id"]
        if check:
            world.json("enforce", id_, *check, "--yes")
        return id_

    return remember


def refs(world):
    return sorted(file.name for file in world.project.glob(".git/refs/*/*") if file.name.startswith("made"))


def test_calls_are_stopped_and_bring_entries_and_the_next_prompt_brings_changes(world, cli, remember):
    remember(ONCE, "--command", "git tag")
    remember(NEVER, "--command", "git branch", "--block")
    old = remember(OLD)
    add(world, WAY_OUT, kind="pitfall", symptom=SYMPTOM)
    publish(world)
    (world.project / "migrations").mkdir()
    (world.project / "migrations/1.sql").write_text("select 1;\n")
    assert world.afterword("install", cli.name).code == 0
    seen = []

    def then(step, meanwhile=lambda: None):
        def respond(request):
            counts = [request.text.count(each) for each in (ONCE, NEVER, WAY_OUT, BY_PATH)]
            seen.append((*counts, refs(world)))
            meanwhile()
            return step(request) if callable(step) else step

        return respond

    def learn_elsewhere():
        subprocess.run([AFTERWORD, "remember", BY_PATH, "--when", "path:migrations/**"], check=True)

    file = world.project / "migrations/1.sql"
    cli.script = [
        then(cli.runs("git tag made"), learn_elsewhere),
        then(cli.runs("git tag made")),
        then(cli.runs("git branch made-too")),
        then(cli.runs("git branch made-too")),
        then(cli.runs("git rev-parse --verify nothing")),
        then(cli.reads(file)),
        then(cli.reads(file)),
        then(cli.says("Done.")),
    ]
    cli.chat("release it", *cli.unattended)
    assert seen == [
        (1, 1, 1, 0, []),
        (2, 1, 1, 0, []),
        (2, 1, 1, 0, ["made"]),
        (2, 2, 1, 0, ["made"]),
        (2, 3, 1, 0, ["made"]),
        (2, 3, 2, 0, ["made"]),
        (2, 3, 2, 1, ["made"]),
        (2, 3, 2, 1, ["made"]),
    ]

    world.json("remember", NEW, "--replaces", old)
    cli.script = [cli.says("Noted.")]
    text = cli.chat("go on", *cli.resume).text
    assert (text.count(OLD), text.count(NEW), text.count("Do not follow these any more")) == (2, 1, 1)


def test_an_edit_is_stopped_and_a_turn_that_edited_is_sent_back_once(world, cli, remember):
    remember(NEVER, "--edit", "dist/**", "--block")
    remember(TESTED, "--finish", "--after", "git status")
    assert world.afterword("install", cli.name).code == 0
    cli.script = [cli.edits(world.project / name, "x\n") for name in ("dist/a.js", "a.ts")] + [
        cli.says("Done.")
    ]
    cli.chat("build it", *cli.unattended)
    assert [(world.project / name).exists() for name in ("dist/a.js", "a.ts")] == [False, True]
    seen = [(each.text.count(NEVER), each.text.count(TESTED) > 1) for each in cli.requests]
    assert seen == [(1, False), (2, False), (2, False), (2, True)]


@pytest.mark.parametrize("host", ["claude", "codex", "copilot"])
def test_a_subagent_gets_the_rules(world, real_cli, remember, host):
    cli = real_cli(host)
    remember(OLD)
    assert world.afterword("install", host).code == 0
    of_subagent = []

    def step(request):
        if "the whole job" not in request.text:
            of_subagent.append(request.text)
            return cli.says("Found.")
        return steps.pop(0) if steps else cli.says("Done.")

    steps = cli.delegates("look around")
    cli.script = [step]
    cli.chat("the whole job", *cli.unattended)
    assert [text.count(OLD) for text in of_subagent] == [1]
