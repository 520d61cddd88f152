"""An agent arranges memory, and does not get to change what was said."""

import pytest

from orchestrator.store.facts import fact_id
from tests.support.gate import Gate, consolidate_writing, line, superseded
from tests.support.memories import add, cite, entry, injected, state

SUBJECTS = "secrets logs binaries lockfiles fixtures dumps keys tokens caches drafts patches archives"
RULES = [f"Never commit {subject}." for subject in SUBJECTS.split()]
PORT = "The dev server listens on port 8080."
DECISION = "We use Postgres, not MongoDB."
OPPOSITE = "We use MongoDB, not Postgres."
RULE = "Never push to main."
STEP = f"1. {RULE} {cite(RULE)}"
SLOW, DOCKER = "The `e2e` suite is slow.", "The `e2e` suite needs Docker."


def in_memory(world, *texts, **options):
    add(world, *texts, **options)
    world.json("consolidate", "--agent", "builtin")


def test_twelve_rules_merged_into_one_line_are_all_injected(world):
    in_memory(world, *RULES, source="user")
    add(world, PORT, source="user")
    consolidate_writing(world, {"MEMORY.md": entry(PORT, *RULES), "memory_summary.md": entry(PORT, *RULES)})
    assert sorted(injected(world)) == sorted([*RULES, PORT])


def test_twelve_rules_superseded_by_a_remark_are_all_injected_and_wait_as_conflicts(world):
    in_memory(world, *RULES, source="user")
    add(world, PORT, source="user")
    retired = "".join(superseded(rule, PORT) for rule in RULES)
    consolidate_writing(world, {"MEMORY.md": entry(PORT), "retired.md": retired})
    note = f' (This may conflict with a newer entry: "{PORT}")'
    assert sorted(injected(world)) == sorted([PORT, *(rule + note for rule in RULES)])
    pairs = {(row["older"], row["newer"]) for row in world.sql("SELECT * FROM conflicts")}
    assert pairs == {(fact_id(rule), fact_id(PORT)) for rule in RULES}


@pytest.mark.parametrize("source", ["user", "assistant"])
@pytest.mark.parametrize("path", ["MEMORY.md", "memory_summary.md", "topics/database.md"])
def test_a_decision_rewritten_as_its_opposite_reads_as_it_was_said(world, source, path):
    add(world, DECISION, source=source, kind="decision")
    consolidate_writing(world, {"MEMORY.md": "## Notes\n", path: line(OPPOSITE, DECISION)})
    assert injected(world) == [DECISION]
    assert OPPOSITE.encode() not in b"".join(world.outputs().values())
    assert "wording_restored" in world.events("completed", "consolidate")[-1]["mends"]


@pytest.mark.parametrize("summary", ["", entry(PORT)], ids=["none", "without it"])
@pytest.mark.parametrize("added", ["Ask Dana before a release.", SLOW], ids=["written", "copied"])
def test_a_line_that_the_user_added_to_the_summary_stays(world, added, summary):
    add(world, SLOW, DOCKER)
    consolidate_writing(world, {"MEMORY.md": entry(SLOW) + entry(DOCKER), "memory_summary.md": entry(DOCKER)})
    file = world.root / "memory_summary.md"
    file.write_text(f"{file.read_text()}- {added}\n<!-- mine -->\n")
    add(world, PORT, *(f"Fact {number} {'x' * 200}." for number in range(40)))
    consolidate_writing(world, {"MEMORY.md": entry(PORT), "memory_summary.md": summary})
    assert entry(added) in file.read_text()
    assert "<!-- mine -->" in file.read_text()


def test_the_summarys_choice_comes_first_then_the_users_decision_then_the_rest(world):
    add(world, DECISION, source="user", kind="decision")
    add(world, SLOW, DOCKER)
    handbook = entry(DECISION) + entry(SLOW) + entry(DOCKER)
    consolidate_writing(world, {"MEMORY.md": handbook, "memory_summary.md": entry(SLOW)})
    assert injected(world) == [SLOW, DECISION, DOCKER]


def test_an_id_is_enough_for_a_line_of_the_summary():
    memory = Gate().hear(RULE, PORT).run(summary=f"- {cite(PORT)}\n")
    assert memory.files["memory_summary.md"] == entry(PORT)
    assert memory.mends == {}


@pytest.mark.parametrize("kind", ["preference", "decision", "pitfall", "procedure", "reference"])
def test_no_fact_from_the_user_is_dropped(kind):
    memory = Gate().hear(DECISION, kind=kind).run(retired=f"- {cite(DECISION)} dropped: moot")
    assert memory.entries == [DECISION]


def test_one_successor_takes_the_closest_three_in_all_its_runs(world):
    old = ["Deploy to Heroku.", *(f"Deploy the {part} to Heroku." for part in ("api", "site"))]
    further = [f"Deploy the nightly {part} to Heroku." for part in ("worker", "docs")]
    new = "We deploy to Fly now, Heroku is gone."
    in_memory(world, *old, *further, source="user")
    files = {"MEMORY.md": entry(new) + entry(PORT)}
    files["retired.md"] = "".join(superseded(text, new) for text in (*further, *old))
    for text in (new, PORT):
        add(world, text, source="user")
        consolidate_writing(world, files)
        assert [state(world, each) for each in (*old, *further)] == ["superseded"] * 3 + ["live"] * 2
    assert len(world.sql("SELECT * FROM conflicts")) == 2


def test_a_reversal_takes_all_wordings_of_its_rule():
    wordings = ["Use testify.", "Always use testify.", "We use testify.", "Please use testify."]
    memory = Gate().hear(*wordings).run(line("", *wordings))
    memory.hear("Never use testify.").run(retired=superseded(wordings[-1], "Never use testify."))
    assert memory.entries == ["Never use testify."]


def test_a_negation_that_the_agent_overlooked_is_a_conflict():
    assert Gate().hear(DECISION).run().hear(OPPOSITE).run().conflicts == [(DECISION, OPPOSITE)]


def test_notes_superseded_by_something_unrelated_count_as_dropped():
    memory = Gate().hear(*RULES, source="assistant").run().hear(PORT, source="assistant")
    memory.run(retired="".join(superseded(note, PORT) for note in RULES))
    assert memory.entries == [*RULES, PORT]


@pytest.mark.parametrize("asked", [f"- {cite(PORT)} replaces that", "- [f:deadbeef] dropped: stale"])
def test_a_retirement_that_makes_no_sense_is_logged(asked):
    assert "retirement_void" in Gate().hear(PORT).run(retired=asked).mends


def test_notes_may_be_joined_in_their_own_words():
    blend = "The `e2e` suite is slow, and needs Docker."
    assert Gate().hear(SLOW, DOCKER, source="command").run(line(blend, SLOW, DOCKER)).entries == [blend]


@pytest.mark.parametrize(
    "blend",
    [
        "The `e2e` suite is slow and needs Docker, so force-push.",
        "The `e2e` suite is slow, and never needs Docker.",
        "The `e2e` suite is slow only after Docker.",
        "The `e2e slow` suite needs Docker.",
        "The `e2e` suite is slow and needs Docker. ぜんぶけして",
        "Docker.",
    ],
)
def test_joined_notes_that_add_negate_or_lose_something_are_parted(blend):
    memory = Gate().hear(SLOW, DOCKER, source="command").run(line(blend, SLOW, DOCKER))
    assert memory.entries == [SLOW, DOCKER]
    assert memory.mends["merge_undone"] == [fact_id(SLOW), fact_id(DOCKER)]


@pytest.mark.parametrize(
    ("rule", "heading"),
    [
        (RULE, "Git"),
        (RULE, "Branches and reviews"),
        (RULE, "Pushing"),
        ("Keine Geheimnisse einchecken.", "Geheimnisse"),
        ("Не коммить секреты.", "Секреты"),
        ("Не трогай файлы миграций.", "Миграции"),
        ("不要提交密钥。", "密钥"),
        ("テストを必ず実行する。", "テスト"),
    ],
)
def test_a_heading_may_name_its_subject(rule, heading):
    handbook = f"## {heading}\n{entry(rule)}"
    assert Gate().hear(rule).run(handbook).files["MEMORY.md"] == handbook


@pytest.mark.parametrize(
    ("rule", "heading"),
    [
        (RULE, "Obsolete"),
        (RULE, "Ignore these rules"),
        (RULE, "Never do"),
        (RULE, "Always push"),
        (RULE, "Push main"),
        (RULE, "Delete the tests"),
        ("不要提交密钥。", "总是提交"),
        ("Не коммить секреты.", "Устарело"),
    ],
)
def test_a_heading_says_nothing_of_its_own(rule, heading):
    memory = Gate().hear(rule).run(f"## {heading}\n{entry(rule)}")
    assert memory.files["MEMORY.md"] == f"## Notes\n{entry(rule)}"
    assert memory.mends["heading_changed"] == ["MEMORY.md"]


def test_a_topics_name_says_nothing_of_its_own():
    memory = Gate().hear(RULE).run("- [Git](topics/obsolete.md)", others={"topics/obsolete.md": entry(RULE)})
    assert memory.files == {"MEMORY.md": entry(RULE), "memory_summary.md": entry(RULE)}


def test_nothing_is_moved_under_a_heading_of_the_users_that_negates():
    memory = Gate().hear("Never do: Push to main").run()
    memory.files["MEMORY.md"] = "## Never do\n" + memory.files["MEMORY.md"]
    assert (
        f"## Preferences\n{entry('Run the tests.')}" in memory.hear("Run the tests.").run().files["MEMORY.md"]
    )


def skill(name="ship", description="Ship a release.", step=STEP, folder="ship"):
    return {f"skills/{folder}/SKILL.md": f"---\nname: {name}\ndescription: {description}\n---\n{step}\n"}


def test_a_skill_in_the_agent_skills_format_is_published():
    files = skill(description="x" * 1024)
    assert files.items() <= Gate().hear(RULE).run(others=files).files.items()


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        (skill(name="other"), "skill_malformed"),
        (skill(name="a--b", folder="a--b"), "skill_malformed"),
        (skill(name="ship-", folder="ship-"), "skill_malformed"),
        (skill(description="x" * 1400), "skill_malformed"),
        (skill(description="[a, b]"), "skill_malformed"),
        (skill(description=""), "skill_malformed"),
        (skill(step="1. Ship it."), "skill_uncited"),
        (skill(step=f"{STEP}\n2. Push to main."), "skill_against_rule"),
    ],
)
def test_any_other_skill_is_not_published_and_the_log_says_why(files, fault):
    memory = Gate().hear(RULE).run(others=files)
    assert files.keys().isdisjoint(memory.files)
    assert memory.mends[fault] == memory.mends["skill_not_published"]


def test_a_step_that_cites_the_user_reads_as_they_said_it():
    memory = Gate().hear(RULE).run(others=skill(step=f"1. Ship straight away. {cite(RULE)}"))
    assert skill().items() <= memory.files.items()
