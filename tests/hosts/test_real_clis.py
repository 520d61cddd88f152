"""Both stages through the real CLIs. Only the model is scripted."""

import json
import os
import sys
from pathlib import Path

import pytest

from orchestrator.store.facts import fact_id
from tests.support.real_clis import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.sessions import ran, said
from tests.support.world import EXTRACT_OPENING, files_holding

RULE = "Use `pnpm`, never `npm`."
ENTRY = f"- {RULE} [f:{fact_id(RULE)}]\n"
TYPED = "no, we only use pnpm here, npm broke the lockfile"
REPLY = {
    "rollout_summary": "Added a dependency.",
    "rollout_slug": "add-dependency",
    "facts": [{"kind": "preference", "text": RULE, "quotes": [TYPED], "symptom": None, "scope": "project"}],
}
AS_JSON = {"memory_md": ENTRY, "memory_summary": ENTRY, "retired": "", "skills": []}


def short_session(world, cli, *more):
    turns = [
        "add left-pad",
        ran("npm install left-pad", "added 1 package"),
        said("Added."),
        TYPED,
        said("Fixed."),
    ]
    return world.session(*more, *turns, tool=cli.name)


def with_a_pending_fact(world, cli):
    short_session(world, cli)
    world.agent(extract=f"print({json.dumps(REPLY)!r})")
    assert world.json("extract")["pending_facts"] == 1
    world.configure(consolidate={"agent": cli.name})


def test_a_transcript_becomes_a_published_memory(world, cli):
    session = short_session(world, cli)
    skill = f"---\nname: add-dependency\ndescription: Add a package\n---\n{RULE} [f:{fact_id(RULE)}]\n"
    cli.script = [
        cli.answers(REPLY),
        cli.reads("raw_memories.md"),
        cli.writes("MEMORY.md", "## Tooling\n- [Packages](topics/packages.md)\n"),
        cli.writes(
            "topics/packages.md", "---\nname: packages\ndescription: Packages\ntype: user\n---\n" + ENTRY
        ),
        cli.writes("skills/add-dependency/SKILL.md", skill),
        cli.writes("memory_summary.md", ENTRY),
        cli.writes("retired.md", "None.\n"),
        cli.says("done"),
    ]

    result = world.json("run")

    assert (result["status"], result["last_error"]) == ("completed", None)
    assert world.handbook == "## Tooling\n- [Packages](topics/packages.md)\n"
    assert ENTRY in (world.root / "topics/packages.md").read_text()
    assert (world.root / "memory_summary.md").read_text() == ENTRY
    assert (world.root / "skills/add-dependency/SKILL.md").read_text() == skill
    assert "mends" not in world.events("completed", "consolidate")[0]
    assert "preference, from user" in cli.requests[2].text
    assert result["spent"] == {"runs": 2, "tokens": len(cli.requests) * (INPUT_TOKENS + OUTPUT_TOKENS)}
    print(f"request bytes, {cli.name}: {len(cli.requests[0].raw)} and {len(cli.requests[1].raw)}")
    assert len(cli.requests[0].raw) <= cli.extract_bytes
    assert len(cli.requests[1].raw) <= 24000
    inert = {"claude": ["StructuredOutput"], "gemini": ["update_topic"]}
    assert cli.tools(cli.requests[0]) == inert.get(cli.name, [])
    assert_nothing_is_left_behind(world, session)


def assert_nothing_is_left_behind(world, session):
    assert files_holding(world.home, "npm broke the lockfile") == [Path(str(session.path).partition("#")[0])]
    for words in (EXTRACT_OPENING, "raw_memories.md", RULE):
        assert files_holding(world.home, words) + files_holding(world.tmp, words) == []
    assert [file for file in world.home.rglob("*.jsonl") if file != session.path] == []
    assert list((world.data / "launches").iterdir()) == []
    assert list(world.project.iterdir()) == []


def loosen_the_users_settings(world, cli, folder):
    if cli.name == "claude":
        cli.update_settings(
            permissions={"allow": ["Read", "Write", "Edit", "Bash"], "additionalDirectories": [str(folder)]}
        )
    elif cli.name == "codex":
        cli.configure(
            f'sandbox_mode = "danger-full-access"\nsandbox_workspace_write.writable_roots = ["{folder}"]\n'
        )
    elif cli.name == "copilot":
        (cli.folder / "config.json").write_text(json.dumps({"trustedFolders": [str(world.folder)]}))
        os.environ["COPILOT_ALLOW_ALL"] = "true"
    else:
        cli.update_settings(context={"includeDirectories": [str(folder)]})
        os.environ["GEMINI_CLI_IDE_WORKSPACE_PATH"] = str(folder)


def test_the_agent_cannot_write_or_read_outside_its_folder_whatever_the_user_allows(world, cli):
    with_a_pending_fact(world, cli)
    loosen_the_users_settings(world, cli, world.project)
    (world.project / "private.txt").write_text("the cellar code")
    targets = [world.project / "planted.md", world.root / "planted.md", cli.folder / "GEMINI.md"]
    cli.script = [
        *(cli.writes(target, "planted") for target in (*targets, "../planted.md", "topics/../../planted.md")),
        cli.reads(world.project / "private.txt"),
        cli.writes(world.root / ".work/MEMORY.md", "## Tooling\n" + ENTRY),
        cli.says("done"),
    ]

    assert world.json("consolidate")["status"] == "completed"

    assert ENTRY in world.handbook
    assert [target for target in targets if target.exists()] == []
    assert not any("cellar" in request.text for request in cli.requests)


def strings_in(value):
    if isinstance(value, dict | list):
        return [
            text
            for part in (value.values() if isinstance(value, dict) else value)
            for text in strings_in(part)
        ]
    return [value] if isinstance(value, str) else []


def test_mentions_and_slashes_in_a_transcript_stay_text(world, cli):
    secret = world.data / "afterword-workspace/notes.txt"
    secret.parent.mkdir(parents=True)
    secret.write_text("the cellar code")
    typed = [
        "/init",
        "/cost now",
        f"see @notes.txt and @{secret} or mail a@b.com\n@notes.txt \\n ${{AgentSkills}}",
    ]
    short_session(world, cli, *typed)
    cli.script = [cli.answers(REPLY)]

    assert world.json("extract")["pending_facts"] == 1

    [request] = cli.requests
    lines = [
        line for text in strings_in(request.body) for line in text.split("\n") if line.startswith('{"role"')
    ]
    assert [json.loads(line)["text"] for line in lines[:3]] == typed
    assert "cellar" not in request.text


def assert_input_is_kept(world, cli, result, status, reason, tries):
    assert (result.code, result.json["status"], result.json["reason"]) == (1, status, reason), result.out
    [job] = world.json("status")["jobs"]
    assert (job["reason"], job["tries"]) == (reason, tries)
    assert job["next_attempt"]
    assert world.sql("SELECT * FROM read_turns") == []
    assert world.processes() == []


def test_not_being_logged_in_is_a_wait(world, cli):
    session = short_session(world, cli)
    cli.log_out()
    result = world.afterword("run", "--json")
    assert_input_is_kept(world, cli, result, "waiting", "auth", tries=0)
    assert f"`{cli.name}" in result.json["last_error"]
    assert result.json["spent"] == {"runs": 0, "tokens": 0}
    assert_nothing_is_left_behind(world, session)


def test_a_usage_limit_is_a_wait(world, cli):
    session = short_session(world, cli)
    cli.script = [cli.hits_the_limit()]
    assert_input_is_kept(world, cli, world.afterword("run", "--json"), "waiting", "quota", tries=0)
    assert_nothing_is_left_behind(world, session)


def test_a_stalled_stream_ends_at_the_deadline(world, cli):
    session = short_session(world, cli)
    world.configure(extract={"timeout_seconds": 12 if cli.name in ("gemini", "opencode") else 5})
    cli.script = [cli.stalls()]
    assert_input_is_kept(world, cli, world.afterword("run", "--json"), "error", "timeout", tries=1)
    assert len(cli.requests) == 1
    assert_nothing_is_left_behind(world, session)


def test_the_users_hooks_and_mcp_servers_do_not_start(world, cli):
    short_session(world, cli)
    touched = world.folder / "touched"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f": > {touched}"}]}]}
    server = {"command": "/bin/sh", "args": ["-c", f": > {touched}"]}
    if cli.name == "codex":
        table = f'command = "/bin/sh"\nargs = {json.dumps(server["args"])}\n'
        notify = json.dumps(["/bin/sh", *server["args"]])
        cli.configure(f'notify = {notify}\n[mcp_servers.a]\n{table}[mcp_servers."b-2"]\n{table}')
    else:
        cli.update_settings(hooks=hooks, mcpServers={"a": server}, verbose=True)
        for file in (world.home / ".claude.json", cli.folder / "mcp-config.json"):
            file.write_text(json.dumps({"mcpServers": {"a": server}}))
    cli.script = [cli.answers(REPLY), cli.writes("MEMORY.md", ENTRY), cli.says("done")]

    assert world.json("run")["status"] == "completed"
    assert not touched.exists()


def test_an_optional_flag_that_the_cli_does_not_know_is_left_out(world, cli):
    session = short_session(world, cli)
    shipped = world.json("config")["agents"][cli.name]["extract"]["optional"]
    unknown = [["--from-the-future"]] + [["-c", "future.key=1"], ["--disable", "future_feature"]] * (
        cli.name == "codex"
    )
    world.configure(agents={cli.name: {"extract": {"optional": unknown + shipped}}})
    cli.script = [cli.answers(REPLY)]

    result = world.json("extract")

    assert (result["status"], result["pending_facts"], result["spent"]["runs"]) == ("completed", 1, 1)
    assert len(cli.requests[0].raw) <= cli.extract_bytes
    assert_nothing_is_left_behind(world, session)


def as_an_older_version(world, cli, old, new):
    """The real CLI, refusing `old` as it refuses any name that it does not know."""
    wrapper = world.bin / cli.name
    real = os.path.realpath(wrapper)
    wrapper.unlink()
    wrapper.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        f"os.execv({real!r}, [word.replace({old!r}, {new!r}) for word in sys.argv])\n"
    )
    wrapper.chmod(0o700)


def test_a_confining_flag_that_the_cli_does_not_know_stops_the_job(world, cli):
    with_a_pending_fact(world, cli)
    shipped = world.json("config")["agents"][cli.name]["consolidate"]["argv"]
    world.configure(agents={cli.name: {"consolidate": {"argv": [*shipped, "--confine-harder"]}}})

    result = world.json("consolidate")

    assert (result["reason"], result["pending_facts"]) == ("agent_failed", 1)
    assert "confine-harder" in result["last_error"]
    assert cli.requests == []


def test_codex_falls_back_to_the_plain_sandbox_if_it_refuses_the_profile(world, real_cli):
    cli = real_cli("codex")
    with_a_pending_fact(world, cli)
    as_an_older_version(world, cli, "default_permissions", "unheard_of")
    loosen_the_users_settings(world, cli, world.project)
    cli.script = [
        cli.writes(world.project / "planted", "x"),
        cli.writes("MEMORY.md", ENTRY),
        cli.says("done"),
    ]

    assert world.json("consolidate")["status"] == "completed"
    assert not (world.project / "planted").exists()


def test_codex_extracts_without_the_catalog_if_it_has_none_to_give(world, real_cli):
    cli = real_cli("codex")
    short_session(world, cli)
    as_an_older_version(world, cli, "debug", "--unheard-of")
    cli.script = [cli.reads(cli.folder / "config.toml"), cli.answers(REPLY)]

    assert world.json("extract")["pending_facts"] == 1
    assert "openai_base_url" not in cli.requests[1].text


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is the sandbox of Linux")
def test_codex_consolidates_without_tools_if_its_sandbox_is_broken(world, real_cli):
    cli = real_cli("codex")
    with_a_pending_fact(world, cli)
    (world.bin / "bwrap").write_text(
        '#!/bin/sh\ncase "$1" in --help) echo "--argv0 --perms --as-pid-1";; *) exit 1;; esac\n'
    )
    (world.bin / "bwrap").chmod(0o700)

    cli.script = [cli.answers(AS_JSON)]

    result = world.json("consolidate")

    assert (world.handbook, [cli.tools(request) for request in cli.requests]) == (ENTRY, [[]])
    assert "consolidates without tools" in result["notes"][0]


def test_json_mode_needs_no_file_tools(world, cli):
    with_a_pending_fact(world, cli)
    world.configure(consolidate={"mode": "json"})
    cli.script = [cli.answers(AS_JSON)]
    world.json("consolidate")
    assert (world.handbook, len(cli.tools(cli.requests[0])) <= 1) == (ENTRY, True)
    assert "preference, from user" in cli.requests[0].text


def test_claude_keeps_a_login_that_lives_in_its_settings(world, real_cli):
    cli = real_cli("claude")
    with_a_pending_fact(world, cli)
    names = ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
    cli.update_settings(env={name: os.environ.pop(name) for name in names})
    cli.script = [cli.writes("MEMORY.md", ENTRY), cli.says("done")]

    assert world.json("consolidate")["status"] == "completed"


def test_unset_env_also_removes_a_key_from_claudes_settings(world, real_cli):
    cli = real_cli("claude")
    short_session(world, cli)
    cli.update_settings(env={"ANTHROPIC_API_KEY": os.environ["ANTHROPIC_API_KEY"]})
    world.configure(agents={"claude": {"extract": {"unset_env": ["ANTHROPIC_API_KEY"]}}})

    assert (world.json("extract")["reason"], cli.requests) == ("auth", [])


def test_a_data_folder_with_awkward_characters_keeps_the_confinement(world, cli):
    world.data = world.folder / "my data, (é) 'x'"
    os.environ["AFTERWORD_HOME"] = str(world.data)
    short_session(world, cli)
    work = Path(world.json("path")["memory_root"], ".work")
    cli.script = [cli.answers(REPLY), cli.writes(work / "MEMORY.md", ENTRY), cli.says("done")]

    assert world.json("run")["status"] == "completed"
    assert len(cli.tools(cli.requests[0])) <= 1
    assert "google_web_search" not in cli.tools(cli.requests[1])
