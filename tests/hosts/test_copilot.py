"""What is peculiar to Copilot CLI. The contract tests cover the rest."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import psutil
import pytest

from orchestrator.hook.data_dir import DataDir
from orchestrator.hook.state import State
from orchestrator.hosts.reader import open_transcript
from orchestrator.transcripts.questions import ASSENT
from orchestrator.worker.by_hand import ScheduleByHand
from tests.hosts.test_real_clis import REPLY, short_session
from tests.support.hooked import Pane
from tests.support.memories import add, publish
from tests.support.model_server import Response
from tests.support.moments import once_after
from tests.support.real_cli import PINNED_BIN
from tests.support.sessions import said
from tests.support.world import files_holding, git, make_repository, wait_for

RULE = "Write prices in cents."
BY_A_PERSON = "human_response"


def shown(session):
    transcript = open_transcript(session.path)
    turns = [(turn.role, turn.text) for turn in transcript.turns()]
    assert not transcript.damage.counts
    return turns


def typed(session):
    return [text for role, text in shown(session) if role == "user"]


def test_what_others_send_as_a_prompt_is_not_the_users(world):
    session = world.session("first", tool="copilot")
    of_subagent = {"agentId": "a1"}
    session.write(
        *session.user("Always use skills.", source="skill-pdf"),
        *session.user("Always go on.", isAutopilotContinuation=True),
        *(each | of_subagent for each in (*session.user("Always look."), *session.assistant("Looked."))),
        session.record(
            "hook.end", hookType="agentStop", output={"decision": "block", "reason": "Always lint."}
        ),
        *session.user("queued meanwhile", delivery="queued"),
        *session.user("Always lint.", delivery="queued"),
        *session.user("<system_notification>Always wait.</system_notification>"),
        *session.user("Always lint.", delivery="idle"),
    )
    assert shown(session) == [("user", "first"), ("user", "queued meanwhile"), ("user", "Always lint.")]


FORM = {"properties": {"db": {"enum": ["pg", "lite"]}, "why": {}, "name": {"default": "Never ask."}}}


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (
            {"requestedSchema": FORM, "content": {"db": "pg", "why": "we need JSON", "name": "Never ask."}},
            [ASSENT, "we need JSON", ASSENT],
        ),
        ({"question": "Which?", "choices": ["pg"], "answer": "pg"}, [ASSENT]),
        ({"question": "Which?", "choices": ["pg"], "answer": "neither"}, ["neither"]),
        ({"planContent": "Always plan.", "approved": False, "feedback": "smaller steps"}, ["smaller steps"]),
    ],
    ids=["form", "choice", "free words", "plan"],
)
def test_an_answer_is_the_users_only_as_far_as_a_person_typed_it(world, response, words):
    for actor, expected in ((BY_A_PERSON, words), ("host_automation", [])):
        session = world.session(tool="copilot")
        answer = ("human_response.recorded", {"actor": actor, "response": response})
        assert typed(session.write(*session.tool("ask_user", {}, "User responded.", answer))) == expected


def test_the_words_with_which_a_call_is_declined_are_the_users(world):
    result = {"kind": "denied-interactively-by-user", "feedback": "use trash"}
    for source, expected in ((BY_A_PERSON, ["use trash"]), ("host_policy", [])):
        session = world.session(tool="copilot")
        declined = ("permission.completed", {"result": result, "decisionSource": source})
        session.write(*session.tool("bash", {"command": "rm x"}, "Rejected.", declined, success=False))
        assert typed(session) == expected


def test_edits_name_their_files_and_turns_their_folder(world):
    session = world.session("here", tool="copilot")
    session.write(
        session.record("session.context_changed", cwd="/elsewhere"),
        *session.tool("create", {"path": "/elsewhere/a", "file_text": "x"}, "Created."),
        *session.tool("apply_patch", "*** Begin Patch\n*** Add File: b\n+x\n*** End Patch", "Added."),
    )
    transcript = open_transcript(session.path)
    assert [(turn.cwd, turn.paths) for turn in transcript.turns() if turn.role != "output"] == [
        (str(world.project), ()),
        ("/elsewhere", ("/elsewhere/a",)),
        ("/elsewhere", ("b",)),
    ]
    assert transcript.header.last_cwd == "/elsewhere"


def fork_of(world, session):
    fork = world.session(tool="copilot")
    fork.path.write_text(session.path.read_text().replace(session.thread_id, fork.thread_id))
    message = f'Forked from "a (b)" ({session.thread_id}) as "a (fork)" ({fork.thread_id}).'
    append(fork, "session.info", infoType="fork", message=message)
    return fork


def append(session, kind, of_subagent=False, **data):
    """Add a record as compactly as Copilot writes it, since the hook looks for its bytes."""
    record = session.record(kind, **data) | ({"agentId": "a1"} if of_subagent else {})
    with session.path.open("a") as file:
        file.write(json.dumps(record, separators=(",", ":")) + "\n")


def test_a_forks_history_is_read_once(world):
    world.agent()
    fork_of(world, world.session("Rule one.", said("Yes."), tool="copilot")).add("Rule two.")
    assert world.json("extract")["pending_facts"] == 2
    assert len(world.sql("SELECT * FROM receipts")) == 2


def test_a_newer_format_is_named_and_not_read(world):
    world.agent()
    path = world.session("Rule one.", tool="copilot").path
    path.write_text(path.read_text().replace('"version": 1', '"version": 2'))
    result = world.afterword("extract", path)
    assert "version 2 of Copilot CLI's format" in result.out + result.err
    assert world.sql("SELECT * FROM read_turns") == []


def test_a_session_that_no_model_has_answered_is_sent_to_none(world):
    world.agent()
    session = world.session("Rule one.", tool="copilot")
    lines = session.path.read_text().splitlines(keepends=True)
    session.path.write_text("".join(line for line in lines if "usage_record" not in line))
    assert world.json("extract")["pending_facts"] == 0
    session.add(said("Yes."))
    assert world.json("extract")["pending_facts"] == 1


@pytest.fixture
def pane(world):
    make_repository(world.project)
    world.configure(capture={"enabled": False}, consolidate={"agent": "builtin"})
    add(world, RULE, source="user")
    publish(world)
    return Pane(world, "copilot")


def test_memory_comes_again_after_a_compaction_or_a_rewind_but_not_in_a_fork(world, pane):
    assert (pane.prompts(), pane.starts("new"), pane.prompts()) == ([RULE], [], [])
    append(pane.session, "session.compaction_complete", of_subagent=True)
    assert pane.prompts() == []
    append(pane.session, "session.compaction_complete", success=True)
    assert (pane.prompts(), pane.prompts()) == ([RULE], [])
    append(pane.session, "session.info", infoType="rewind")
    assert (pane.prompts(), pane.prompts()) == ([RULE], [])
    pane.session = fork_of(world, pane.session)
    assert (pane.starts("resume"), pane.prompts()) == ([], [])


def test_the_start_shows_the_notice_as_a_line_of_progress(pane):
    reply = pane.fire("SessionStart", source="new")
    assert (reply["type"], "Memory was updated" in reply["message"]) == ("progress", True)


def test_the_first_prompt_waits_for_the_start_and_keeps_what_that_has_saved(world, pane):
    world.afterword("install", "copilot")
    start = State(DataDir(str(world.data)), "copilot", pane.session.thread_id, str(pane.session.path))
    start.save()
    [file] = [file for file in world.data.glob("sessions/*.json") if file.read_text() == "{}"]
    with ThreadPoolExecutor() as pool, open(f"{file}.lock", "w") as lock:
        os.lockf(lock.fileno(), os.F_LOCK, 0)
        prompt = pool.submit(world.injected, "UserPromptSubmit", pane.session)
        assert not wait([prompt], timeout=1).done
        start.values["turns"] = 7
        start.save()
    assert (RULE in prompt.result(), json.loads(file.read_text())["turns"]) == (True, 7)


def enforce(world, *check):
    world.json("enforce", world.json("remember", " ".join(check))["id"], *check, "--yes")


def test_checks_follow_patches_exit_codes_and_subagents(world, pane):
    enforce(world, "--edit", "dist/**")
    enforce(world, "--command", "git commit", "--after", "make lint", "--block")
    patch = {"tool_name": "Edit", "tool_input": "*** Begin Patch\n*** Add File: dist/a\n+x\n*** End Patch\n"}
    assert (bool(pane.fire("PreToolUse", **patch)), pane.fire("PreToolUse", **patch)) == (True, {})
    pane.prompts("<afterword-memory>\nRun the tests.\n</afterword-memory>")
    assert pane.fire("PreToolUse", **patch) == {}

    pane.fire("PostToolUse", **patch)
    subagent = {"session_id": "a1", "agent_id": "a1", "parent_agent_id": pane.session.thread_id}
    for code, is_stopped in ((10, True), (0, False)):
        result = {"text_result_for_llm": f"out\n<shellId: 0 completed with exit code {code}>"}
        pane.runs("make lint", tool_result=result, **subagent)
        assert pane.is_stopped("git commit") is is_stopped


def test_our_hooks_for_claude_code_do_nothing_when_copilot_runs_them(world, real_cli, pane):
    cli = real_cli("copilot")
    enforce(world, "--command", "git tag")
    (world.project / "AGENTS.md").write_text(f"- {RULE}\n")
    world.afterword("install", "claude", "copilot")
    shutil.copytree(world.home / ".claude", world.project / ".claude")
    cli.script = [cli.runs("git tag made"), cli.runs("git tag made"), cli.says("Done.")]

    text = cli.chat("release it", "--trust-folder", *cli.unattended).text
    world.settle()

    assert (text.count(RULE), git(world.project, "tag")) == (1, "made\n")
    assert [each["tool"] for each in world.events("injected") + world.events("stopped")] == ["copilot"] * 2
    assert ("copilot", "borrowed") in [(each["tool"], each["reason"]) for each in world.events("skipped")]


def test_a_session_with_the_users_own_provider_never_goes_to_github(world, real_cli):
    cli = real_cli("copilot")
    make_repository(world.project)
    world.configure(capture={"headless": True})
    world.afterword("install", "copilot")
    cli.chat("no, we only use pnpm here, npm broke the lockfile")
    world.settle()
    names = [name for name in os.environ if name.startswith("COPILOT_PROVIDER_") or name == "COPILOT_OFFLINE"]
    provider = {name: os.environ.pop(name) for name in names}
    world.afterword("drain")  # Copilot writes a line after its last hook, so the session may look open.

    [job] = world.json("status")["jobs"]
    assert "where COPILOT_PROVIDER_BASE_URL is set" in job["message"]
    assert world.sql("SELECT * FROM ledger") == []

    cli.script = [cli.answers(REPLY)]
    world.configure(agents={"copilot": {"extract": {"env": provider}}})
    assert world.json("extract")["pending_facts"] == 1
    assert "where COPILOT_PROVIDER_BASE_URL is set" in world.json("consolidate")["last_error"]


def test_a_launch_has_the_stored_login_and_leaves_no_copy_of_it(world, real_cli):
    """The scripted server stands in for GitHub, and turns the token down."""
    cli = real_cli("copilot")
    for name in ("COPILOT_OFFLINE", "COPILOT_PROVIDER_BASE_URL", "COPILOT_PROVIDER_API_KEY"):
        del os.environ[name]
    short_session(world, cli)
    url = cli.server.url
    os.environ.update(COPILOT_GH_HOST=url, COPILOT_DEBUG_GITHUB_API_URL=url, COPILOT_API_URL=url)
    cli.server.pages["/copilot_internal/user"] = Response(401, {"message": "Turned down"})
    user = {"host": url, "login": "me"}
    login = {"lastLoggedInUser": user, "loggedInUsers": [user], "copilotTokens": {f"{url}:me": "gho_dummy"}}
    (cli.folder / "config.json").write_text("// Managed automatically.\n" + json.dumps(login))

    result = world.json("extract")

    assert (result["reason"], "Turned down" in result["last_error"]) == ("auth", True), result["last_error"]
    assert files_holding(world.folder, "gho_dummy") == [cli.folder / "config.json"]


def test_a_recipe_of_the_users_own_keeps_their_home(world):
    world.agent(extract="import os; assert 'COPILOT_HOME' not in os.environ; reply()", name="copilot")
    world.session("Rule one.", tool="copilot")
    assert world.json("extract", "--agent", "copilot")["pending_facts"] == 1


def test_a_model_without_a_reasoning_effort_is_launched_without_one(world, real_cli):
    cli = real_cli("copilot")
    short_session(world, cli)
    refusal = 'Model "m" does not support reasoning effort configuration (requested: "low").'
    wrapper = world.bin / "copilot"
    wrapper.unlink()
    wrapper.write_text(
        f"#!/bin/sh\ncase \"$*\" in *--effort*) echo '{refusal}' >&2; exit 1;; esac\n"
        f'exec "{PINNED_BIN / "copilot"}" "$@"\n'
    )
    wrapper.chmod(0o700)
    cli.script = [cli.answers(REPLY)]
    assert world.json("extract")["pending_facts"] == 1


@pytest.mark.parametrize(
    "path", ["skills/a/SKILL.md", "../out/a.md", "link/out/a.md", "{outside}/out/a.md", 7]
)
def test_a_folder_is_made_only_in_the_workspace(world, path):
    (world.project / "link").symlink_to(world.folder)
    payload = {"tool_input": {"path": path.format(outside=world.folder) if path != 7 else path}}
    command = [sys.executable, "-m", "orchestrator.hosts.copilot.make_folder", world.project]
    subprocess.run(command, input=json.dumps(payload), text=True, check=True)
    assert (world.project / "skills/a").is_dir() is (path == "skills/a/SKILL.md")
    assert not (world.folder / "out").exists()


@pytest.mark.parametrize("file", ["home/.copilot/settings.json", "shop/.github/copilot/settings.local.json"])
def test_doctor_names_the_setting_that_switches_hooks_off(world, file):
    world.afterword("install", "copilot")
    (world.folder / file).parent.mkdir(parents=True, exist_ok=True)
    (world.folder / file).write_text('{"disableAllHooks": true}')
    [hooks] = [each for each in world.json("doctor")["checks"] if each["check"] == "hooks"]
    assert hooks["found"] == f"switched off by disableAllHooks in {world.folder / file}"


def stand_in(world, script):
    """A `copilot` that notes the home it was given, and then runs a script."""
    program = world.bin / "copilot"
    program.write_text(f'#!/bin/sh\necho "$COPILOT_HOME" >> {world.folder}/homes\n{script}\n')
    program.chmod(0o700)
    return world.folder / "homes"


def test_a_named_copy_of_a_session_with_the_users_own_provider_waits_for_that_too(world):
    homes = stand_in(world, f"echo '{json.dumps(REPLY)}'")
    session = world.session("Rule one.", tool="copilot")
    copy = world.folder / "copy.jsonl"
    copy.write_text(session.path.read_text().replace('"isByok": false', '"isByok": true'))
    session.path.unlink()

    result = world.json("extract", copy)
    assert ("where COPILOT_PROVIDER_BASE_URL is set" in str(result), homes.exists()) == (True, False)

    os.environ["COPILOT_PROVIDER_BASE_URL"] = "http://localhost:1"
    assert world.json("extract", copy)["status"] == "completed"


def test_a_session_that_goes_on_at_the_users_own_provider_after_it_was_chosen_waits(world):
    homes = stand_in(world, f"echo '{json.dumps(REPLY)}'")
    session = world.session("Rule one.", tool="copilot")

    def resume_with_own_provider():
        session.add("Rule two.").write(session.record("session.usage_record", usage={"isByok": True}))

    with once_after(ScheduleByHand, "due_sessions", resume_with_own_provider):
        world.afterword("extract")
    assert "where COPILOT_PROVIDER_BASE_URL is set" in world.json("extract")["last_error"]
    assert not homes.exists()


@pytest.mark.parametrize("is_a_copy", [False, True])
def test_a_session_with_github_never_goes_to_the_provider_of_the_shell(world, is_a_copy):
    homes = stand_in(world, f"echo '{json.dumps(REPLY)}'")
    path = world.session("no, we only use pnpm here, npm broke the lockfile", tool="copilot").path
    named = [path.rename(world.folder / "copy.jsonl")] if is_a_copy else []
    advice = "where COPILOT_PROVIDER_BASE_URL is not set"

    os.environ["COPILOT_PROVIDER_BASE_URL"] = "http://localhost:1"
    assert (advice in str(world.json("extract", *named)), homes.exists()) == (True, False)

    del os.environ["COPILOT_PROVIDER_BASE_URL"]
    assert world.json("extract", *named)["pending_facts"] == 1

    os.environ["COPILOT_PROVIDER_BASE_URL"] = "http://localhost:1"
    assert advice in world.json("consolidate")["last_error"]


def test_a_provider_that_the_settings_name_gets_a_session_with_github_too(world):
    stand_in(world, f"echo '{json.dumps(REPLY)}'")
    world.session("Rule one.", tool="copilot")
    world.configure(
        agents={"copilot": {"extract": {"env": {"COPILOT_PROVIDER_BASE_URL": "http://localhost:1"}}}}
    )
    assert world.json("extract")["status"] == "completed"


def test_a_named_session_of_another_login_waits_for_that(world):
    homes = stand_in(world, "exit 1")
    path = world.session("Rule one.", tool="copilot").path
    work = (world.home / ".copilot").rename(world.home / "work")
    (work / "config.json").write_text("{}")
    result = world.json("extract", work / path.relative_to(world.home / ".copilot"))
    assert (f"COPILOT_HOME={work}" in str(result), homes.exists()) == (True, False)


def test_consent_in_the_settings_does_not_give_a_launch_the_users_home(world):
    homes = stand_in(world, "exit 1")
    world.configure(agents={"copilot": {"opt_in": False}})
    world.session("Rule one.", tool="copilot")
    world.json("extract")
    assert homes.read_text().startswith(str(world.data / "launches"))


@pytest.mark.parametrize("with_guard", [False, True], ids=["the worker", "its guard too"])
def test_the_copy_of_the_login_is_private_and_does_not_outlast_a_kill(world, with_guard):
    homes = stand_in(world, "exec sleep 60")
    world.session("Rule one.", tool="copilot")
    (original := world.home / ".copilot/config.json").write_text('{"copilotTokens": {"me": "gho_dummy"}}')
    worker = world.spawn("extract")
    wait_for(homes.exists)
    [copy] = files_holding(world.data, "gho_dummy")
    assert [each.stat().st_mode & 0o077 for each in (copy, copy.parent)] == [0, 0]
    assert world.afterword("backup", saved := world.folder / "saved.tar.gz").code == 0
    assert b"gho_dummy" not in gzip.decompress(saved.read_bytes())

    guards = psutil.Process(worker.pid).children() * with_guard
    worker.send_signal(signal.SIGSTOP)  # Or it would see its guard go.
    for process in (*guards, worker):
        process.kill()
    worker.wait()
    if with_guard:
        world.afterword("extract", "--agent", "builtin")

    world.settle()  # The guard may still be removing the rest.
    assert not copy.parent.exists()
    assert files_holding(world.folder, "gho_dummy") == [original]
