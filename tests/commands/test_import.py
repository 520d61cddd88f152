import json

import pytest

from tests.support.memories import entry

OUTPUT = {
    "thread_id": "T-1",
    "rollout_summary": "Set up the café's build.",
    "raw_memory": "# Notes\n- Use make\n  - with -j4\n* Port is 8080\n\nA paragraph\nof two lines.\n",
    "source_updated_at": 1_700_000_000,
}
FACTS = ["Use make - with -j4", "Port is 8080", "A paragraph of two lines."]


def import_(world, content):
    (world.folder / "in.jsonl").write_bytes(content if isinstance(content, bytes) else content.encode())
    return world.afterword("import", world.folder / "in.jsonl")


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(OUTPUT),
        json.dumps([OUTPUT], indent=2),
        (json.dumps(OUTPUT, ensure_ascii=False) + "\r\n\r\n").encode("utf-16"),
        json.dumps(OUTPUT | {"source_updated_at": "2023-11-14T23:13:20+01:00", "more": 1}).encode(
            "utf-8-sig"
        ),
        json.dumps(OUTPUT | {"source_updated_at": None, "generated_at": "1700000000"}),
    ],
    ids=["plain", "a list", "utf-16", "iso", "generated_at"],
)
def test_each_bullet_or_paragraph_becomes_an_imported_reference(world, content):
    assert import_(world, content).code == 0
    found = [
        (fact["text"], fact["kind"], fact["source"], fact["said_at"], fact["protected"])
        for fact in world.facts().values()
    ]
    assert found == [(text, "reference", "imported", 1_700_000_000, False) for text in FACTS]
    [summary] = (world.root / "rollout_summaries").iterdir()
    assert "café" in summary.read_text()


def test_importing_twice_doubles_nothing_and_older_output_does_not_replace_newer(world):
    import_(world, json.dumps(OUTPUT))
    assert world.json("consolidate")["input_count"] == 1
    assert all(entry(text) in world.handbook for text in FACTS)
    import_(world, json.dumps(OUTPUT | {"source_updated_at": 5, "rollout_summary": "Stale."}))
    assert world.json("consolidate")["status"] == "idle"
    assert "Stale" not in next((world.root / "rollout_summaries").iterdir()).read_text()


def test_bad_lines_are_named_and_the_rest_is_imported(world):
    lines = [
        "{torn",
        json.dumps(OUTPUT | {"generated_at": "01/02/2024"}),
        '{"thread_id": "x"}',
        json.dumps(OUTPUT),
    ]
    result = import_(world, "\n".join(lines))
    assert all(
        told in result.err
        for told in ("line 1: not valid JSON", "line 2: generated_at", "line 3: rollout_summary")
    )
    assert (result.code, list(world.facts())) == (0, FACTS)


def test_a_file_of_another_kind_is_refused(world):
    result = import_(world, "a,b\n1,2\n")
    assert (result.code, "in.jsonl holds no stage-1 output" in result.err) == (2, True)


def test_secrets_are_redacted_on_the_way_in(world):
    import_(
        world,
        json.dumps(OUTPUT | {"raw_memory": "- DB_PASSWORD=Zq7Zq7", "rollout_summary": "DB_PASSWORD=Zq7Zq7"}),
    )
    assert list(world.facts()) == ["DB_PASSWORD=[REDACTED]"]
    assert "Zq7" not in next((world.root / "rollout_summaries").iterdir()).read_text()


def test_a_file_in_windows_1252_is_read(world):
    content = json.dumps(OUTPUT | {"raw_memory": "The café needs 8 GB."}, ensure_ascii=False)
    import_(world, content.encode("cp1252"))
    assert list(world.facts()) == ["The café needs 8 GB."]
