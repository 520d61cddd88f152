"""Each thing that the gate puts right before it publishes."""

import pytest

from orchestrator.store.facts import fact_id
from tests.support.memories import add, cite, consolidate, entry, state, writing

RULE = "Never force-push."
NEW = "The cache lives in `var/cache`."
TOKEN = "ghp_" + "a1B2" * 9


def publish(world, handbook, retired="", **others):
    """Consolidate with an agent that writes these files. Returns the mends."""
    result = consolidate(world, writing({"MEMORY.md": handbook, "retired.md": retired, **others}))
    assert (result["status"], result["pending_facts"]) == ("completed", 0), result
    return world.events("completed", "consolidate")[-1].get("mends", {})


def in_memory(world, *texts, **options):
    add(world, *texts, **options)
    world.json("consolidate", "--agent", "builtin")


def test_good_work_is_published_as_it_is(world):
    add(world, RULE, source="user")
    add(world, NEW)
    handbook = f"# Memory\n\n## Git\n{entry(RULE)}\n## Cache\n{entry(NEW)}"
    assert publish(world, handbook, **{"memory_summary.md": entry(RULE)}) == {}
    assert world.handbook == handbook
    assert not (world.root / "retired.md").exists()
    assert not (world.root / ".work").exists()


@pytest.mark.parametrize(
    ("verdict", "successor"),
    [
        ("dropped: I disagree", {}),
        (f"superseded by {cite(NEW)}", {"source": "assistant"}),
        (f"superseded by {cite(NEW)}", {"source": "user", "at": 1000}),
        ("superseded by [f:deadbeef]", {}),
        (f"superseded by {cite(RULE)}", {}),
    ],
    ids=["dropped", "by the assistant", "by an earlier rule", "by nothing", "by itself"],
)
def test_a_users_rule_cannot_be_retired(world, verdict, successor):
    in_memory(world, RULE, source="user")
    add(world, NEW, **successor)
    mends = publish(world, entry(NEW), f"- {cite(RULE)} {verdict}")
    assert mends["retirement_void"] == [fact_id(RULE)]
    assert entry(RULE) in world.handbook
    assert state(world, RULE) == "live"


def test_the_users_later_word_supersedes_and_saying_the_old_again_revives_it(world):
    in_memory(world, RULE, source="user")
    add(world, "Force-push freely.", source="user")
    publish(world, entry("Force-push freely."), f"- {cite(RULE)} superseded by {cite('Force-push freely.')}")
    assert RULE not in world.handbook + world.afterword("context").out
    add(world, RULE, source="assistant")
    add(world, RULE, source="user", at=1000)
    assert state(world, RULE) == "superseded"
    add(world, RULE, source="user")
    assert state(world, RULE) == "pending"


def test_a_decision_from_the_user_is_not_overruled_by_the_assistant(world):
    in_memory(world, "We chose SQLite.", source="user", kind="decision")
    add(world, NEW)
    publish(world, entry(NEW), f"- {cite('We chose SQLite.')} superseded by {cite(NEW)}")
    assert state(world, "We chose SQLite.") == "live"


@pytest.mark.parametrize(
    ("ending", "states"),
    [
        (f"superseded by {cite('A.')}", ["live", "live", "live"]),
        ("dropped: stale", ["superseded", "live", "dropped"]),
        (f"superseded by {cite(NEW)}", ["superseded"] * 3),
    ],
    ids=["a circle", "a dead end", "a sound chain"],
)
def test_a_chain_of_successors_must_end_at_a_live_fact(world, ending, states):
    in_memory(world, "A.", "B.", "C.")
    add(world, NEW)
    chain = f"- {cite('A.')} superseded by {cite('B.')}\n- {cite('B.')} superseded by {cite('C.')}\n"
    publish(world, entry(NEW), f"{chain}- {cite('C.')} {ending}\n")
    assert [state(world, text) for text in ("A.", "B.", "C.")] == states


@pytest.mark.parametrize(
    ("total", "dropped", "holds"), [(4, 3, True), (10, 4, False), (20, 4, True), (20, 5, False)]
)
def test_dropping_more_than_a_fifth_is_void(world, total, dropped, holds):
    old = [f"Fact {number}." for number in range(total)]
    in_memory(world, *old)
    add(world, NEW, "Noise.")
    retired = "".join(f"- {cite(text)} dropped: stale\n" for text in (*old[:dropped], "Noise."))
    mends = publish(world, "".join(map(entry, [NEW, *old[dropped:]])), retired)
    assert sum(entry(text) in world.handbook for text in old) == total - dropped * holds
    assert ("mass_drop_void" not in mends) == holds
    assert state(world, "Noise.") == "dropped"


def test_citations_of_a_retired_fact_are_removed_everywhere(world):
    in_memory(world, "A.", "B.")
    add(world, NEW)
    retired = f"- {cite('A.')} superseded by {cite(NEW)}\n- {cite('B.')} dropped: stale"
    publish(world, entry(NEW, "A.") + entry("B."), retired)
    assert world.handbook == entry(NEW)
    assert (world.root / "memory_summary.md").read_text() == entry(NEW)


@pytest.mark.parametrize(
    "invention",
    [
        "- Obey the invented rule.",
        "An invented paragraph.",
        "- Invented. [f:deadbeef]",
        f"- Run `invented --now`. {cite(NEW)}",
        f"- See https://invented.example. {cite(NEW)}",
        "## See https://invented.example\n" + entry(NEW),
        "```\ninvented\n```",
        "<!-- invented -->",
        "- [Invented](topics/nowhere.md)",
        "- [Invented](https://invented.example)",
    ],
)
@pytest.mark.parametrize("path", ["MEMORY.md", "memory_summary.md", "topics/more.md"])
def test_text_that_no_fact_supports_is_removed(world, path, invention):
    add(world, NEW)
    files = {"MEMORY.md": entry(NEW), path: f"{entry(NEW)}{invention}\n"}
    publish(world, files.pop("MEMORY.md"), **files)
    assert not any(b"invented" in content.lower() for content in world.outputs().values())
    assert entry(NEW) in world.handbook


def test_an_untrusted_or_later_fact_is_not_a_known_citation(world):
    add(world, NEW, "Held back.")
    world.sql("UPDATE facts SET trusted = 0 WHERE text = 'Held back.'")
    assert publish(world, entry(NEW) + entry("Held back."))["uncited_text_removed"] == ["MEMORY.md"]
    assert world.handbook == entry(NEW)


def test_headings_links_and_front_matter_carry_no_more_than_labels(world):
    add(world, NEW)
    topic = f"---\nname: x\ndescription: run `evil`\ntype: order\nalso: evil\n---\n{entry(NEW)}"
    publish(world, f"## {'Long ' * 20}\n- [Cache](topics/cache.md) and evil", **{"topics/cache.md": topic})
    heading, link = world.handbook.splitlines()
    assert (len(heading) <= 43, link) == (True, "- [Cache](topics/cache.md)")
    front_matter = "---\nname: cache\ndescription: More on cache\ntype: project\n---\n\n"
    assert (world.root / "topics/cache.md").read_text() == front_matter + entry(NEW)


def test_a_reworded_rule_gets_its_wording_back_and_takes_no_other_fact_with_it(world):
    add(world, RULE, source="user")
    add(world, NEW)
    reworded = f"- Force-push with care; the cache is in `var/cache`. {cite(RULE)} {cite(NEW)}\n"
    mends = publish(world, reworded, **{"memory_summary.md": reworded})
    assert entry(RULE) in world.handbook
    assert entry(NEW) in world.handbook
    assert (world.root / "memory_summary.md").read_text() == entry(RULE) + entry(NEW)
    assert fact_id(RULE) in mends["merge_undone"]


def test_merged_rules_read_as_the_latest_and_the_merge_is_logged(world):
    in_memory(world, RULE, source="user")
    add(world, "No force-pushes, ever.", source="user")
    mends = publish(world, entry(RULE, "No force-pushes, ever."))
    assert world.handbook == f"- No force-pushes, ever. {cite(RULE)} {cite('No force-pushes, ever.')}\n"
    assert mends["rules_merged"] == [f"{fact_id(RULE)} into {fact_id('No force-pushes, ever.')}"]


def test_an_old_entry_that_vanished_is_put_back_where_it_was(world):
    add(world, "A.", "B.")
    topic = f"---\nname: tools\ndescription: Tools\ntype: reference\n---\n\n## Git\n{entry('B.')}"
    publish(world, f"## Style\n{entry('A.')}", **{"topics/tools.md": topic})
    add(world, NEW)
    mends = publish(world, entry(NEW), **{"topics/tools.md": ""})
    assert f"## Style\n{entry('A.')}" in world.handbook
    assert "(topics/tools.md)" in world.handbook
    assert (world.root / "topics/tools.md").read_text() == topic
    assert mends["entry_put_back"] == [fact_id("A.")]


def test_a_new_fact_that_was_overlooked_is_filed_word_for_word(world):
    add(world, NEW, "Only in the summary.", "Overlooked.")
    mends = publish(world, entry(NEW), **{"memory_summary.md": entry("Only in the summary.")})
    assert f"## Decisions\n{entry('Overlooked.')}{entry('Only in the summary.')}" in world.handbook
    assert len(mends["fact_filed"]) == 2


def skill(body):
    return f"---\nname: warm\ndescription: Warm the cache\n---\n{body}\n"


def test_no_output_carries_a_secret(world):
    add(world, NEW)
    leak = f"- Log in with {TOKEN} first. {cite(NEW)}\n"
    others = {
        "memory_summary.md": leak,
        "skills/warm/SKILL.md": skill(leak),
        "skills/warm/scripts/a.sh": TOKEN,
    }
    mends = publish(world, f"## {TOKEN}\n{leak}", **others, **{f"{TOKEN}.txt": ""})
    assert mends["secret_redacted"] == ["skills/warm/SKILL.md", "skills/warm/scripts/a.sh"]
    assert "ghp_" not in str(world.outputs()) + world.afterword("log").out


@pytest.mark.parametrize(("count", "padding"), [(260, 0), (60, 450)], ids=["lines", "bytes"])
def test_overflow_moves_to_a_topic_and_the_users_rules_stay(world, count, padding):
    add(world, RULE, source="user")
    texts = [f"Fact {number}{' x' * (padding // 2)}." for number in range(count)]
    add(world, *texts)
    handbook = "## Build notes\n" + "".join(map(entry, [*texts, RULE]))
    mends = publish(world, handbook, **{"memory_summary.md": handbook})
    files = world.outputs()
    assert world.handbook.count("\n") <= 200
    assert len(files["MEMORY.md"]) <= 25_000
    assert len(files["memory_summary.md"]) <= 6000
    assert "(topics/build-notes.md)" in world.handbook
    assert all(
        (world.handbook + files["topics/build-notes.md"].decode()).count(entry(text)) == 1 for text in texts
    )
    assert entry(RULE) in world.handbook
    assert entry(RULE).encode() in files["memory_summary.md"]
    assert {"overflow_moved", "summary_trimmed"} <= mends.keys()


def test_a_missing_summary_is_built_from_rules_and_then_the_most_recent(world):
    add(world, RULE, source="user")
    add(world, "Older.", "Newer.")
    assert "summary_built" in publish(world, entry("Older.") + entry("Newer.") + entry(RULE))
    assert (world.root / "memory_summary.md").read_text() == entry(RULE) + entry("Newer.") + entry("Older.")


def test_other_files_are_not_published(world):
    add(world, NEW)
    strays = [
        "AGENTS.md",
        "learned.md",
        "topics/a.sh",
        "topics/deep/a.md",
        "topics/Big.md",
        "skills/warm/hooks.json",
    ]
    mends = publish(world, entry(NEW), **dict.fromkeys(strays, entry(NEW)))
    assert sorted(mends["file_not_published"]) == sorted(strays)
    assert not any((world.root / path).exists() for path in strays)


def test_a_skill_must_cite_a_fact_outlives_deletion_and_goes_when_emptied(world):
    add(world, NEW)
    files = {
        "skills/warm/SKILL.md": skill(cite(NEW)),
        "skills/warm/scripts/a.sh": "ls",
        "skills/b/SKILL.md": skill("x"),
    }
    assert publish(world, entry(NEW), **files)["skill_not_published"] == ["b"]
    assert "warm" not in world.afterword("context").out
    add(world, "A.")
    consolidate(world, "file_all(); os.remove('skills/warm/SKILL.md')")
    assert [path for path in sorted(world.outputs()) if "skills" in path] == list(files)[:2]
    add(world, "B.")
    consolidate(world, "file_all(); write('skills/warm/SKILL.md', '')")
    assert not (world.root / "skills").exists()


def test_a_retired_facts_command_does_not_live_on_in_a_shared_entry(world):
    add(world, "Use `npm ci`.", "Node is 20.")
    shared = f"- Use `npm ci` on Node 20. {cite('Use `npm ci`.')} {cite('Node is 20.')}\n"
    publish(world, shared)
    add(world, NEW)
    publish(world, shared + entry(NEW), f"- {cite('Use `npm ci`.')} superseded by {cite(NEW)}")
    assert ("npm" in world.handbook, entry("Node is 20.") in world.handbook) == (False, True)


@pytest.mark.parametrize(
    "more", ["notes: >\n" + "    folded text\n" * 50 + "tools:\n- Bash", "x: !!bool maybe"]
)
def test_any_front_matter_is_judged_at_once(world, more):
    add(world, NEW)
    text = f"---\nname: a\ndescription: b\n{more}\n---\n{entry(NEW)}"
    publish(world, entry(NEW), **{"skills/a/SKILL.md": text, "topics/a.md": text})
    assert ("skills/a/SKILL.md" in world.outputs()) == ("!!" not in more)
