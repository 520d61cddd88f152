import asyncio
import os

import pytest
from mcp import Client, StdioServerParameters

from tests.support.memories import add, consolidate
from tests.support.world import AFTERWORD, files_holding


@pytest.mark.slow
def test_a_real_client_can_search_show_ask_why_and_remember(world):
    add(world, "The depot is in Leith.", "The planted depot.")
    world.sql("UPDATE facts SET trusted = 0 WHERE text LIKE '%planted%'")
    consolidate(world)
    calls = [
        ("search", {"query": "depot"}),
        ("show", {"uri": "memory://root/MEMORY.md"}),
        ("why", {"entry": "Leith"}),
        ("remember", {"text": "Vans leave at six."}),
        ("show", {"uri": "memory://root/../../config.yaml"}),
        ("why", {"entry": "planted"}),
    ]

    async def talk():
        async with Client(
            StdioServerParameters(command=AFTERWORD, args=["mcp"], env=dict(os.environ))
        ) as client:
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    results = asyncio.run(talk())

    assert [result.is_error for result in results] == [False] * 4 + [True] * 2
    assert all("The depot is in Leith." in result.content[0].text for result in results[:3])
    assert "planted depot" not in str(results)
    assert "outside the memory root" in results[4].content[0].text
    saved = world.facts()["Vans leave at six."]
    assert (saved["source"], saved["protected"]) == ("assistant", False)


def test_each_real_cli_gets_an_answer_from_the_registered_server(world, cli):
    add(world, "The depot is in Leith.")
    assert world.afterword("install", cli.name, "--mcp").code == 0
    world.afterword("pause")
    step, flags = cli.searches_by_mcp("depot")
    cli.script = [step, cli.says("Seen.")]
    assert "The depot is in Leith." in cli.chat("where is it?", *flags).text


@pytest.mark.parametrize("change", ["", '\r\n[tui]\r\ntheme = "x"\r\n'])
def test_registering_is_undone_exactly(world, change):
    files = {
        ".codex/config.toml": '# mine\r\nmodel = "m"\r\n[mcp_servers.other]\r\ncommand = "x" # why',
        ".claude.json": '{\n  "numStartups": 3\n}',
        ".gemini/settings.json": '{"mcpServers": {"other": {}}}',
    }
    for name, text in files.items():
        (world.home / name).parent.mkdir(exist_ok=True)
        (world.home / name).write_bytes(text.encode())
    world.afterword("install", "claude", "codex", "gemini", "--mcp")
    assert all('"mcp"' in (world.home / name).read_text() for name in files)
    assert world.afterword("install", "--mcp").out.count("nothing to change") == 3
    with (world.home / ".codex/config.toml").open("ab") as file:
        file.write(change.encode())
    world.afterword("uninstall")
    files[".codex/config.toml"] += change
    assert {name: (world.home / name).read_bytes().decode() for name in files} == files


def test_the_users_own_entry_is_left_alone_and_their_keys_are_not_copied(world):
    files = {
        ".codex/config.toml": '[mcp_servers.afterword]\ncommand = "mine"\n',
        ".gemini/settings.json": '{"mcpServers": {"afterword": {"command": "mine"}}}',
        ".claude.json": '{"primaryApiKey": "dummy-key"}',
    }
    for name, text in files.items():
        (world.home / name).parent.mkdir(exist_ok=True)
        (world.home / name).write_text(text)
    world.afterword("install", "claude", "codex", "gemini", "--mcp")
    assert files_holding(world.data, "dummy-key") == []
    with (world.home / ".gemini/settings.json").open("a") as file:
        file.write("\n")
    world.afterword("uninstall")
    assert {name: (world.home / name).read_text().strip() for name in files} == {
        name: text.strip() for name, text in files.items()
    }
