"""Installed hooks in the real CLIs: what is said in one tool reaches the next session in any."""

import json
import os
import subprocess

import pytest

from orchestrator.hook.dialects import DIALECTS
from orchestrator.jobs.deadline import ask
from tests.support.hosts import hooks_file
from tests.support.memories import add, entry
from tests.support.real_clis import REAL_CLIS
from tests.support.world import git, make_repository

RULE = "Write prices in integer cents."
# One for each host of the ring: what is typed there, and the rule that it teaches.
LESSONS = {
    "stop using floats, prices are always integer cents here": RULE,
    "do not touch the vendor folder, ever": "Do not touch the vendor folder.",
    "we always write dates in ISO format": "Write dates in ISO format.",
    "no emoji in commit messages please, ever": "Use no emoji in commit messages.",
    "we always indent makefiles with tabs": "Indent makefiles with tabs.",
    "every migration needs a rollback script": "Give every migration a rollback script.",
}


def extracts_what_was_typed(cli):
    def step(request):
        if not request.is_ours:
            return cli.says("Noted.")
        facts = [
            {"kind": "preference", "text": rule, "quotes": [typed], "symptom": None, "scope": "project"}
            for typed, rule in LESSONS.items()
            if typed in request.text
        ]
        answer = cli.answers({"rollout_summary": "Talk.", "rollout_slug": "talk", "facts": facts})
        return answer(request) if callable(answer) else answer

    cli.script = [step]
    return cli


def test_a_rule_typed_in_each_host_reaches_the_next_in_a_ring(world, real_cli):
    clis = [extracts_what_was_typed(real_cli(name)) for name in REAL_CLIS]
    lessons = dict(list(LESSONS.items())[: len(clis)])
    make_repository(world.project)
    world.configure(capture={"headless": True}, consolidate={"agent": "builtin"})
    assert world.afterword("install").code == 0

    def rules_told(cli, prompt):
        text = cli.chat(prompt).text
        return [rule for rule in lessons.values() for _ in range(text.count(rule))]

    learned = []
    for cli, (typed, rule) in zip(clis, lessons.items(), strict=True):
        assert rules_told(cli, typed) == learned, cli.name
        assert world.afterword("drain").code == 0
        assert entry(rule) in world.handbook, cli.name
        learned.append(rule)
    assert rules_told(clis[0], "what next?") == learned
    assert world.afterword("drain").code == 0
    world.settle()

    # Each session was read once, by its own host, and none of these launches fired a hook.
    assert world.json("status")["spent"]["runs"] == len(clis) + 1
    assert (len(world.events("captured")), len(world.events("injected"))) == (len(clis) + 1, len(clis))
    for cli, own in zip(clis, lessons, strict=True):
        sent = "".join(request.text for request in cli.requests if request.is_ours)
        assert ([typed for typed in lessons if typed in sent], "afterword-memory" in sent) == ([own], False)
    assert len(world.sql("SELECT * FROM receipts")) == len(clis)
    assert git(world.project, "status", "--porcelain", "--ignored") == ""


def with_memory(world, cli, *texts):
    add(world, *texts, source="user")
    world.configure(extract={"agent": "builtin"}, consolidate={"agent": "builtin"})
    world.json("consolidate")
    assert world.afterword("install", cli.name).code == 0


def test_a_resumed_session_gets_what_is_new_and_nothing_twice(world, cli):
    with_memory(world, cli, RULE)
    cli.chat("first")
    assert cli.chat("second", *cli.resume).text.count(RULE) == 1
    with_memory(world, cli, "A later rule.")
    text = cli.chat("third", *cli.resume).text
    assert (text.count(RULE), text.count("A later rule."), "first" in text) == (1, 1, True)


def test_the_largest_memory_arrives_whole_and_the_notice_does_not(world, cli):
    with_memory(world, cli, *(f"Rule {number} {'is long ' * 12}and ends here." for number in range(120)))
    context = world.afterword("context").out
    text = cli.chat("hello").text
    assert len(context.encode()) > 8800
    assert text.count("and ends here.") == context.count("and ends here.")
    assert "Memory was updated" not in text


def test_a_session_can_read_what_the_preamble_points_to(world, cli):
    add(world, "The depot is in Leith.")
    with_memory(world, cli, RULE)
    command = world.afterword("context").out.split("`")[1].removesuffix(" search WORDS")
    ways = [cli.runs(f"{command} search depot"), cli.runs(f"{command} show memory://root/MEMORY.md")]
    for way in ways + [cli.reads(world.root / "MEMORY.md")] * (cli.name != "gemini"):
        cli.script = [way, cli.says("Seen.")]
        assert cli.chat("look it up", *cli.leave_to_read).text.count("The depot is in Leith.") >= 2


@pytest.mark.parametrize("guard", ["hooks off", "marker", "own folder"])
def test_each_guard_alone_stops_recursion(world, real_cli, guard):
    """The agent is a plain `claude -p`, which saves its session, with all but one guard taken away."""
    cli = real_cli("claude")
    cli.script = [cli.says(json.dumps({"rollout_summary": "Talk.", "facts": []}))]
    words = ["env", *["-u", "AFTERWORD_INTERNAL"] * (guard != "marker")]
    words += [
        "sh",
        "-c",
        f'{"" if guard == "own folder" else f"cd {world.project};"} exec "$@"',
        "sh",
        "claude",
        "-p",
    ]
    words += ["--safe-mode"] * (guard == "hooks off")
    world.configure(
        agents={"plain": {"extract": {"argv": words}}}, extract={"agent": "plain"}, capture={"headless": True}
    )
    world.afterword("install", "claude")
    cli.chat("a question")
    world.settle()
    if guard == "own folder":  # It is the only one that also holds against the catch-up scan.
        world.afterword("drain")
    assert len(list(world.home.glob(".claude/projects/*/*.jsonl"))) == 2
    assert (len(world.events("captured")), world.json("status")["spent"]["runs"]) == (1, 1)


def checks(world):
    result = world.afterword("doctor", "--json")
    assert result.code == (not result.json["ok"])
    return {check["check"]: check for check in result.json["checks"]}


def approve_codex_hooks(world, cli):
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(world.project)]}},
    ]
    said = ask(
        ["codex", "app-server"],
        world.project,
        "".join(json.dumps(each) + "\n" for each in requests),
        b'"id":2',
    )[1]
    listed = next(json.loads(line) for line in said.splitlines() if line.startswith('{"id":2'))["result"][
        "data"
    ][0]["hooks"]
    cli.configure(
        "".join(f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in listed)
    )


def test_doctor_names_each_problem_with_its_fix_and_spends_nothing(world, cli):
    assert checks(world)["hooks"]["fix"] == f"Run `afterword install {cli.name}`."
    with_memory(world, cli, RULE)
    if cli.name == "codex":
        assert "approve the hooks" in checks(world)["approval"]["fix"]
        approve_codex_hooks(world, cli)
        world.afterword("install")
    well = checks(world)
    assert [check for check in well.values() if not check["ok"]] == []
    assert (
        well["version"]["found"].replace(".", "", 2).isdigit(),
        "per token" in well["login"]["found"],
    ) == (True, True)
    assert (well["last injection"]["found"], cli.requests) == ("none yet", [])
    assert "dummy-key" not in str(well)

    world.fire("SessionEnd", world.session("Never push to main.", tool=cli.name))
    world.fire("SessionStart" if DIALECTS[cli.name].injects_at_start else "BeforeAgent", tool=cli.name)
    world.afterword("drain")
    cli.forget_login()
    os.environ["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy"
    later = checks(world)
    assert [name for name, check in later.items() if not check["ok"]] == ["login"]
    assert "none yet" not in (later["last capture"]["found"], later["last injection"]["found"])


def test_hooks_whose_program_is_gone_do_not_fail_a_session_and_doctor_notices(world, cli):
    with_memory(world, cli, RULE)
    file = hooks_file(cli.name, world.home)
    file.write_text(file.read_text().replace("/afterword-hook", "/gone/afterword-hook"))
    (world.project / "note.txt").write_text("It still runs.")
    cli.script = [cli.runs("cat note.txt"), cli.says("Done.")]
    assert cli.chat("hello", *cli.unattended).text.count("It still runs.") >= 1
    assert "the hook's program is gone" in checks(world)["round trip"]["found"]
    assert subprocess.run(world.hook_command(cli.name), shell=True, input=b"{}").returncode == 0


def test_doctor_notices_a_folder_that_gemini_distrusts(world, real_cli):
    real_cli("gemini")
    file = world.home / ".gemini/trustedFolders.json"
    file.write_text(json.dumps({str(world.folder): "DO_NOT_TRUST"}))
    assert not checks(world)["folder"]["ok"]
    file.write_text(json.dumps({str(world.folder): "DO_NOT_TRUST", str(world.project): "TRUST_FOLDER"}))
    assert "folder" not in checks(world)
