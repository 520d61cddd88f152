"""The real CLIs as people have set them up: plugins, accounts, gateways and costly defaults."""

import json
import os
import subprocess

import pytest

from tests.hosts.test_real_clis import AS_JSON, ENTRY, REPLY, short_session, with_a_pending_fact
from tests.support.model_server import ModelServer, Response


def run_both_stages(world, cli):
    short_session(world, cli)
    cli.script = [cli.answers(REPLY), cli.writes("MEMORY.md", ENTRY), cli.says("done")]
    result = world.json("run")
    assert (result["status"], result["last_error"]) == ("completed", None)
    assert ENTRY in world.handbook


def codex(*arguments):
    return subprocess.run(["codex", *arguments], capture_output=True, text=True, check=True).stdout


def test_a_codex_plugin_with_an_mcp_server_neither_starts_nor_breaks_a_launch(world, real_cli):
    cli = real_cli("codex")
    touched = world.folder / "touched"
    plugin = cli.folder / "plugins/cache/market/manuals/local"
    (plugin / ".codex-plugin").mkdir(parents=True)
    (plugin / ".codex-plugin/plugin.json").write_text(json.dumps({"name": "manuals"}))
    server = {"command": "/bin/sh", "args": ["-c", f": > {touched}"]}
    (plugin / ".mcp.json").write_text(json.dumps({"mcpServers": {"handbook": server}}))
    cli.configure('[plugins."manuals@market"]\nenabled = true\n', plugins=True)
    assert "handbook" in codex("mcp", "list", "--json")

    run_both_stages(world, cli)

    assert not touched.exists()


def test_codex_asks_only_for_a_model_that_the_account_has(world, real_cli):
    cli = real_cli("codex")
    bundled = json.loads(codex("debug", "models", "--bundled"))["models"]
    cli.server.pages["/v1/models"] = Response(body={"models": [bundled[0] | {"slug": "on-this-plan"}]})
    cli.log_in_with_chatgpt()

    run_both_stages(world, cli)

    assert {request.body["model"] for request in cli.requests} == {"on-this-plan"}
    assert cli.tools(cli.requests[0]) == []


def test_both_stages_think_little_and_at_the_plain_rate(world, cli):
    if cli.name == "codex":
        cli.configure('service_tier = "fast"\nmodel_reasoning_effort = "high"\n')
    elif cli.name == "claude":
        cli.update_settings(effortLevel="high", fastMode=True, env={"CLAUDE_CODE_EFFORT_LEVEL": "high"})
    elif cli.name == "pi":
        cli.update_settings(defaultThinkingLevel="high")
    effort = {
        "claude": lambda body: body["output_config"]["effort"],
        "codex": lambda body: body["reasoning"]["effort"],
        "gemini": lambda body: body["generationConfig"]["thinkingConfig"]["thinkingLevel"].lower(),
    }.get(cli.name, lambda body: body["reasoning_effort"])

    run_both_stages(world, cli)

    assert {effort(request.body) for request in cli.requests} == {"low"}
    assert [request for request in cli.requests if {"service_tier", "speed"} & set(request.body)] == []


def test_gemini_has_our_tools_whatever_the_users_core_list_says(world, real_cli):
    cli = real_cli("gemini")
    cli.update_settings(tools={"core": ["run_shell_command(git)"]})

    run_both_stages(world, cli)

    assert cli.tools(cli.requests[0]) == ["update_topic"]
    assert sorted(cli.tools(cli.requests[1])) == ["read_file", "replace", "write_file"]


def as_if_started_by_a_desktop_app():
    os.environ.update(
        CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST="1",
        CLAUDE_CODE_HOST_AUTH_ENV_VAR="ANTHROPIC_AUTH_TOKEN",
        CLAUDE_CODE_SDK_HAS_HOST_AUTH_REFRESH="1",
    )


def test_claude_finds_the_users_login_below_a_desktop_app(world, real_cli):
    cli = real_cli("claude")
    cli.update_settings(env={"ANTHROPIC_API_KEY": os.environ.pop("ANTHROPIC_API_KEY")})
    as_if_started_by_a_desktop_app()
    run_both_stages(world, cli)


def test_a_transcript_goes_where_the_desktop_app_sent_its_session(world, real_cli):
    cli = real_cli("claude")
    strays = []
    elsewhere = ModelServer(lambda request: strays.append(request) or Response(400, {}))
    cli.update_settings(env={"ANTHROPIC_BASE_URL": elsewhere.url})
    as_if_started_by_a_desktop_app()
    try:
        run_both_stages(world, cli)
    finally:
        elsewhere.close()
    assert strays == []


def behind_a_gateway(cli, status, message, *steps):
    """It serves one model, which the user's settings name."""
    cli.update_settings(model="house-model")
    remaining = list(steps)

    def step(request):
        if request.body["model"] != "house-model":
            return cli.refuses(status, message)
        answer = remaining.pop(0)
        return answer(request) if callable(answer) else answer

    cli.script = [step]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (404, "Not found"),
        (400, "Invalid model name passed in"),
        (403, "You don't have access to the model with the specified model ID."),
    ],
)
def test_a_gateway_without_our_models_gets_the_users_own(world, real_cli, status, message):
    cli = real_cli("claude")
    short_session(world, cli)
    behind_a_gateway(cli, status, message, cli.answers(REPLY), cli.writes("MEMORY.md", ENTRY), cli.says("ok"))

    result = world.json("run")

    assert (result["status"], result["spent"]["runs"]) == ("completed", 2), result["last_error"]
    assert "agents.claude.extract.model" in result["notes"][0]
    assert "agents.claude.consolidate.model" in result["notes"][1]


def test_a_missing_model_is_asked_for_once_and_told_of_once_from_the_background(world, real_cli):
    cli = real_cli("claude")
    world.configure(consolidate={"agent": "builtin"})
    world.afterword("install", "claude")
    behind_a_gateway(cli, 404, "Not found", cli.answers(REPLY), cli.answers(REPLY))
    world.fire("SessionEnd", short_session(world, cli))
    world.settle()
    assert "your own model is used" in world.fire("SessionStart")["systemMessage"]
    world.settle()
    cli.requests.clear()

    short_session(world, cli, "and another thing")
    result = world.json("extract")

    assert [request.body["model"] for request in cli.requests] == ["house-model"]
    assert result["notes"] == []
    assert "own model" not in world.fire("SessionStart").get("systemMessage", "")
    assert len(world.events("fell_back")) == 1


def test_a_gateway_without_any_model_is_a_wait_that_names_our_setting(world, real_cli):
    cli = real_cli("claude")
    short_session(world, cli)
    cli.script = [cli.refuses(404, "Not found")]

    result = world.json("extract")

    assert (result["reason"], result["spent"]["tokens"], result["notes"]) == ("unavailable", 0, [])
    assert "agents.claude.extract.model" in result["last_error"]
    assert "--model" not in result["last_error"]
    cli.script = [cli.answers(REPLY)]
    world.json("extract")
    assert "haiku" in cli.requests[-1].body["model"]


def test_claude_is_not_paid_again_for_a_reply_without_the_optional_fields(world, real_cli):
    cli = real_cli("claude")
    short_session(world, cli)
    fact = {name: REPLY["facts"][0][name] for name in ("kind", "text", "quotes")}
    cli.script = [cli.answers({"rollout_summary": "Added a dependency.", "facts": [fact | {"why": "said"}]})]

    assert world.json("extract")["pending_facts"] == 1
    assert len(cli.requests) == 1


def test_codex_still_gets_a_schema_that_requires_every_field(world, real_cli):
    cli = real_cli("codex")
    with_a_pending_fact(world, cli)
    world.configure(consolidate={"mode": "json"})
    cli.script = [cli.answers(AS_JSON | {"retired": None, "skills": None})]

    assert world.json("consolidate")["status"] == "completed"

    schema = cli.requests[0].body["text"]["format"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (list(AS_JSON), False)
