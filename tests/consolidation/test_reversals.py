"""A rule that the user reverses goes, wherever it stands, and the agent is shown little else."""

import pytest

from tests.extraction.test_evidence import extract, fact
from tests.support.gate import consolidate_writing, superseded
from tests.support.memories import add, cite, consolidate, entry, injected, state

HEROKU, FLY = "We deploy to Heroku.", "We deploy to Fly now, Heroku is gone."
# A model that can retire only what related.md shows it.
FIND = f"old = re.search(r'- {HEROKU} (.*)', related)[1]\nretired = f'- {{old}} superseded by {cite(FLY)}'\n"
AGENTS = {
    "write": f"related = read('related.md')\n{FIND}file_all(); write('retired.md', retired)",
    "json": (
        "files = [json.loads(line) for line in prompt.splitlines() if line.startswith('{\"file\"')]\n"
        f"related = next(file['text'] for file in files if file['file'] == 'related.md')\n{FIND}"
        f"print(json.dumps({{'memory_md': {entry(FLY)!r}, 'retired': retired}}))"
    ),
}


@pytest.fixture
def heroku_in_a_topic(world):
    add(world, HEROKU, source="user", kind="decision")
    add(world, *(f"The deploy of service {number} to Heroku takes long." for number in range(10)))
    add(world, *(f"Module {number} has a cache." for number in range(200)), source="user", kind="decision")
    world.json("consolidate", "--agent", "builtin")
    assert entry(HEROKU).encode() in world.outputs()["topics/decisions.md"]


@pytest.mark.parametrize("mode", AGENTS)
def test_a_decision_in_a_topic_is_retired_by_its_id_in_related_md(world, heroku_in_a_topic, mode):
    add(world, FLY, source="user", kind="decision")
    world.configure(consolidate={"mode": mode})
    world.agent(extract=AGENTS[mode], consolidate=AGENTS[mode])
    assert world.json("consolidate")["status"] == "completed"
    assert state(world, HEROKU) == "superseded"
    assert HEROKU.encode() not in b"".join(world.outputs().values())
    assert FLY in injected(world)
    assert "entry_put_back" not in world.events("completed", "consolidate")[-1]["mends"]


def test_the_agent_is_shown_no_topic_and_what_it_writes_to_one_is_added(world, heroku_in_a_topic):
    before = world.outputs()["topics/decisions.md"].decode()
    add(world, FLY)
    consolidate(world, f"assert not os.path.exists('topics'); write('topics/decisions.md', {entry(FLY)!r})")
    after = world.outputs()["topics/decisions.md"].decode()
    assert set(after.splitlines()) == {*before.splitlines(), entry(FLY).strip()}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Use testify.", "Never use testify."),
        ("We use Postgres, not MongoDB.", "We use MongoDB, not Postgres."),
        ("Direkt auf main pushen.", "Niemals direkt auf main pushen."),
        ("Коммить логи.", "Никогда не коммить логи."),
        ("直接推送到主分支。", "不要直接推送到主分支。"),
        ("メインブランチにプッシュしてください。", "メインブランチにプッシュしないでください。"),
    ],
)
def test_builtin_follows_a_plain_negation_and_its_taking_back(world, old, new):
    for said in (old, new, old):
        add(world, said, source="user")
        world.json("consolidate", "--agent", "builtin")
        assert injected(world) == [said]


def test_builtin_leaves_an_exception_beside_its_rule(world):
    rules = ["Use testify.", "Never use testify in benchmarks."]
    add(world, *rules, source="user")
    world.json("consolidate", "--agent", "builtin")
    assert [state(world, rule) for rule in rules] == ["live", "live"]


@pytest.mark.parametrize(
    ("typed", "gives_way"),
    [
        ("never use testify", True),
        ("ugh, please stop using testify", True),
        ("the testify website is down today", False),
    ],
)
def test_a_loosely_related_fact_supersedes_only_what_its_quote_is_about(world, typed, gives_way):
    old, new = "Use testify for assertions in Go.", "Never use testify for assertions."
    add(world, old, source="user", at=1)
    world.json("consolidate", "--agent", "builtin")
    extract(world, fact(new, typed, kind="preference"), turns=[typed])
    assert [row["cause"] for row in world.sql("SELECT cause FROM doubts")] == ["loosely_related"]
    consolidate_writing(world, {"MEMORY.md": entry(new), "retired.md": superseded(old, new)})
    assert world.facts()[old]["state"] == ("retired" if gives_way else "live")
    assert ("conflict" in world.afterword("review", "list").out) != gives_way
