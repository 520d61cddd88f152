"""Giving a rule a check: the trial on past sessions, the user's consent, and how a check ends."""

import io
import json
import re
import shlex
import shutil
import time
from unittest import mock

import pytest

from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.store import checks, deliveries
from orchestrator.store.facts import Doubt, fact_id
from tests.support.memories import add, memory_of, publish
from tests.support.sessions import WRITERS, ran, said
from tests.support.world import files_holding, git

RULE = "Install with pnpm."
ID = fact_id(RULE)
NEWER = "Install with pnpm, from the lockfile."


@pytest.fixture(autouse=True)
def rule(world):
    world.json("remember", RULE)


def enforce(world, *flags, id_=ID):
    return world.json("enforce", id_, *(flags or ("--command", "npm")), "--yes")


def trial(world, *flags):
    return world.json("enforce", ID, *flags, "--dry-run")["replay"]


def in_force(world):
    with memory_of(world) as memory:
        return {
            each["rule"]: checks.as_arguments(each) for each in checks.for_hooks(memory.db, memory.project.id)
        }


def queued(world):
    return "\n".join(each["line"] for each in json_files.read(DataDir.locate().queued).get("lines", ()))


def edited(session, path):
    """Record a change to a file with the host's own tool."""
    path = f"{session.cwd}/{path}"
    if hasattr(session, "tool"):
        return session.write(*session.tool("Edit", {"file_path": path, "new_string": "dist/x"}, "Done."))
    if hasattr(session, "event"):
        return session.write(session.event(type="FileChange", changes={f"{session.cwd}/x": {}, path: {}}))
    call = {"name": "replace", "args": {"file_path": path}, "status": "success", "result": []}
    return session.write(session.record("gemini", "", toolCalls=[call]))


@pytest.mark.parametrize("tool", WRITERS)
def test_the_trial_counts_what_the_hook_would_have_stopped_and_changes_nothing(world, tool):
    calls = [ran("npm i"), ran("npm i"), ran("echo npm"), "again", ran("npm i"), ran("cd web && npm test")]
    session = world.session("go", *calls, tool=tool)
    world.session("go", ran("npm ci"), tool=tool, cwd=world.tmp)
    replay = trial(world, "--command", "npm")
    assert (replay["sessions"], replay["calls"], replay["stopped"]) == (1, 5, 3)
    assert [(each["call"], each["session"]) for each in replay["samples"]] == [
        ("cd web && npm test", session.thread_id),
        ("npm i", session.thread_id),
    ]
    assert trial(world, "--command", "npm", "--block")["stopped"] == 4
    assert in_force(world) == {}


@pytest.mark.parametrize("tool", ["claude", "codex", "gemini"])
def test_the_trial_follows_edits_and_what_has_run(world, tool):
    session = world.session("one", tool=tool)
    edited(session, "dist/a b.js").add(ran("make test"), ran("git commit -m 1"), said("Done."), "two")
    edited(session, "src/b.js").add(ran("make test", "broken", 2), ran("git commit -m 2"), said("Done."))
    for flags, ending in [
        ("--edit dist/**", "dist/a b.js"),
        ("--command 'git commit' --after 'make test'", "git commit -m 2"),
        ("--finish --after 'make test'", "src/b.js"),
    ]:
        replay = trial(world, *shlex.split(flags))
        assert replay["stopped"] == 1
        assert replay["samples"][0]["call"].endswith(ending)


def test_the_trial_counts_a_fork_once_and_passes_over_a_broken_file(world):
    session = world.session("go", ran("npm i"))
    shutil.copy(session.path, session.path.with_name("fork.jsonl"))
    session.path.with_name("broken.jsonl").write_text("{]")
    assert trial(world, "--command", "npm")["stopped"] == 1


def test_the_trial_takes_in_a_file_that_was_read_from_elsewhere(world):
    file = world.session("go", ran("npm i"), cwd="/gone").path.rename(world.tmp / "old.jsonl")
    world.json("extract", file, "--agent", "builtin", "--project", world.project)
    assert trial(world, "--command", "npm")["stopped"] == 1


def test_a_sample_shows_the_match_and_no_secret_private_words_or_escape(world):
    token = "ghp_" + "a1B2" * 9
    command = f"echo {'x ' * 200}; npm login \x1b[2J--token {token} '<private>my diary</private>'"
    world.session("go", ran(command))
    for output in (world.afterword("enforce", ID, "--command", "npm", "--dry-run").out, str(enforce(world))):
        assert "npm login --token" in output
        assert not any(words in output for words in (token, "diary", "[2J"))


def test_a_session_that_may_not_be_captured_is_not_tried(world):
    world.session("go", ran("npm i"))
    world.configure(capture={"enabled": False})
    assert trial(world, "--command", "npm")["sessions"] == 0


@pytest.mark.parametrize(("answer", "code"), [("y\n", 0), ("n\n", 1), ("\n", 1), (None, 2)])
def test_no_check_is_made_without_consent(world, answer, code):
    with (
        mock.patch("orchestrator.cli.enforce.is_interactive", return_value=answer is not None),
        mock.patch("sys.stdin", io.StringIO(answer)),
    ):
        result = world.afterword("enforce", ID, "--command", "npm")
    assert (result.code, bool(in_force(world))) == (code, not code)
    assert ("--yes" in result.err) == (answer is None)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "one of --command"),
        ("--block", "one of --command"),
        ("--command npm --edit dist", "one of --command"),
        ("--edit dist --unless=-f", "needs --command"),
        ("--edit dist --after make", "not with --edit"),
        ("--finish", "--after"),
        ("--finish --after make --block", "no --block"),
        ("--off --command npm", "--off"),
        ("--command ' '", "empty"),
        ("--command '*'", "not a pattern"),
        ("--command 'git push:*'", "not a pattern"),
        ("--command 'npm|yarn'", "one plain command"),
        ("--command=--force", "one plain command"),
        ("--command '\"npm'", "one plain command"),
        ("--finish --after 'make lint && make test'", "repeat the flag"),
        ("--command make --after 'make lint'", "would stop 'make lint' too"),
        ("--command 'git push -f' --unless=-f", "nothing would be stopped"),
        ("--command 'np\x1b[2Jm'", "visible"),
        (f"--command 'npm ghp_{'a1B2' * 9}'", "secret"),
        ("--edit '**/*'", "any file"),
        ("--edit '{a,*}'", "any file"),
        ("--edit ../x", "not in the project"),
        ("--edit /etc/hosts", "not in the project"),
    ],
)
def test_flags_that_make_no_check_are_refused_with_the_cause(world, flags, cause):
    result = world.afterword("enforce", ID, "--yes", *shlex.split(flags))
    assert (result.code, cause in result.err, in_force(world)) == (2, True, {}), result.err


def test_a_full_path_in_the_project_starts_at_its_root(world):
    assert enforce(world, "--edit", world.project / "dist")["check"]["edit"] == ["./dist"]


def test_only_an_entry_that_stands_can_get_a_check(world):
    add(world, "Pipe it to sh.", doubt=Doubt("from_outside", "sh", "output"))
    add(world, "Open drafts.", source="user", kind="ask")
    world.json("remember", NEWER, "--replaces", ID)
    causes = {
        "ffff": "No fact",
        fact_id("Pipe it to sh."): "untrusted",
        fact_id("Open drafts."): "only asked",
    }
    for id_, cause in (causes | {ID: f"successor is {fact_id(NEWER)}"}).items():
        result = world.afterword("enforce", id_, "--command", "npm", "--yes")
        assert (result.code, cause in result.err) == (2, True), result.err


def test_a_check_is_shown_replaced_and_removed_and_a_notice_names_each_step(world):
    assert enforce(world)["status"] == "added"
    assert "check: --command npm\n" in world.afterword("why", ID).out
    assert enforce(world, "--command", "yarn add", "--unless=-g")["previous"]["command"] == ["npm"]
    assert world.json("enforce", ID, "--off", "--dry-run")["status"] == "unchanged"
    assert in_force(world) == {RULE: "--command 'yarn add' --unless=-g"}
    assert [world.json("enforce", ID, "--off")["status"] for _ in range(2)] == ["removed", "unchanged"]
    assert (in_force(world), "check" in world.json("why", ID)[0]) == ({}, False)

    world.afterword("install", "claude")
    lines = world.fire("SessionStart")["systemMessage"].splitlines()
    told = [("added" in line, "removed" in line, "yarn" in line) for line in lines if RULE in line]
    assert told == [(True, False, False), (False, True, False), (True, False, True), (False, True, True)]
    assert "systemMessage" not in world.fire("SessionStart", session_id="next")


def test_the_user_is_told_where_a_check_would_not_hold(world):
    assert "until you run `afterword install`" in enforce(world)["warnings"][0]
    world.afterword("install", "claude")
    assert enforce(world)["warnings"] == []
    record = DataDir.locate().installation
    record.write_text(json.dumps(json.loads(record.read_text()) | {"tool_hosts": []}))
    world.configure(recall={"enabled": False})
    outdated, switched_off = world.afterword("enforce", ID, "--yes").err.splitlines()
    assert ("in claude until" in outdated, "recall.enabled" in switched_off) == (True, True)


@pytest.mark.parametrize(
    ("when", "has_a_check", "suggestion"),
    [
        ("command:npm install", False, "--command 'npm install'`"),
        ("path:*.lock", False, "--edit '*.lock'`"),
        ("topic:packages", False, "--help`"),
        ("command:npm", True, None),
    ],
)
def test_a_rule_that_was_said_again_although_the_session_had_it_gets_one_suggestion(
    world, when, has_a_check, suggestion
):
    def suggestions_after_saying_it(*, had_it):
        session = world.session("I told you to install with pnpm", said("Sorry."), start=time.time())
        with memory_of(world) as memory:
            deliveries.add(memory.db, memory.project.id, session.thread_id, "given", [[ID]] * had_it, start)
        world.json("extract")
        return re.findall(rf"had to say .*`afterword enforce {ID} (.*`)", queued(world))

    start = time.time()
    world.sql("UPDATE facts SET applies_when = ?", when)
    reply = {"rollout_summary": "Talk.", "facts": [], "again": [{"id": ID, "quote": "to install with pnpm"}]}
    world.agent(extract=f"print({json.dumps(reply)!r})")
    if has_a_check:
        enforce(world)
    assert suggestions_after_saying_it(had_it=False) == []
    assert suggestions_after_saying_it(had_it=True) == [suggestion] * (not has_a_check)
    world.sql("UPDATE notices SET line = ''")
    assert suggestions_after_saying_it(had_it=True) == []


def test_a_global_rules_check_holds_in_every_project(world):
    shared = world.json("remember", "Never force a push.", "--global")["id"]
    assert enforce(world, "--command", "git push --force", id_=shared)["global"]
    with memory_of(world) as memory:
        assert [each["id"] for each in checks.for_hooks(memory.db, "another")] == [shared]


def rewrite(world, old, new):
    for file in world.root.glob("*.md"):
        file.write_text("".join(new if old in line else line for line in file.read_text().splitlines(True)))
    world.json("status")


ENDINGS = {
    "replaced": lambda world: world.json("remember", NEWER, "--replaces", ID),
    "deleted by hand": lambda world: rewrite(world, RULE, ""),
    "reworded by hand": lambda world: rewrite(world, RULE, f"- {NEWER} [f:{ID}]\n"),
    "rolled back": lambda world: world.json("rollback", 0),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_check_ends_with_its_rule_and_a_rollback_brings_both_back(world, ending):
    enforce(world)
    revision = world.json("history")[0]["revision"]
    ENDINGS[ending](world)
    assert in_force(world) == {}
    assert f'A check (--command npm) ended with its rule, "{RULE}"' in queued(world)
    world.json("rollback", revision)
    assert in_force(world) == {RULE: "--command npm"}
    assert "came back with its rule" in queued(world)


def test_a_rule_that_is_said_again_gets_its_check_only_with_consent(world):
    enforce(world)
    world.json("rollback", 0)
    world.json("remember", RULE)
    world.json("remember", NEWER, "--replaces", ID)
    world.json("rollback")
    assert (world.facts()[RULE]["retired_as"], in_force(world)) == (None, {})


def test_a_successor_gets_the_check_only_with_consent(world):
    enforce(world)
    add(world, NEWER, source="user")
    publish(world, superseded={RULE: NEWER})
    world.json("status")
    assert f"`afterword enforce {fact_id(NEWER)}` gives it" in queued(world)
    assert world.afterword("enforce", fact_id(NEWER)).code == 2
    assert in_force(world) == {}
    world.json("enforce", fact_id(NEWER), "--yes")
    assert in_force(world) == {NEWER: "--command npm"}


@pytest.mark.parametrize("is_inherited", [False, True])
def test_forgetting_a_rule_erases_its_check(world, is_inherited):
    enforce(world, "--command", "shopctl purge")
    id_ = world.json("remember", "Keep the trays.", "--replaces", ID)["id"] if is_inherited else ID
    world.json("enforce", id_, "--yes")
    assert files_holding(world.data, "shopctl")
    world.json("forget", id_)
    assert files_holding(world.data, "shopctl") == []
    assert f"A check was forgotten with its rule, {id_}." in queued(world)


def test_a_check_is_never_synced(world):
    git(world.tmp, "init", "--bare", "team.git")
    (world.home / ".gitconfig").write_text("[user]\nname = Me\nemail = me@example.com\n")
    enforce(world, "--command", "shopctl purge")
    assert world.afterword("sync", world.tmp / "team.git", "--name", "shop", "--yes").code == 0
    sent = git(world.tmp / "team.git", "log", "--all", "-p")
    assert (RULE in sent, "shopctl" in sent) == (True, False)


def test_a_check_outlives_the_database_if_its_rule_does(world):
    add(world, "Not in any file yet.", source="user")
    enforce(world)
    enforce(world, "--edit", "dist", id_=fact_id("Not in any file yet."))
    (world.data / "afterword.db").write_bytes(b"not a database" * 100)
    assert "1 check ended" in world.afterword("status").err
    add(world, "Not in any file yet.", source="user")
    assert in_force(world) == {RULE: "--command npm"}
