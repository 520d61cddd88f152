"""search, why, show and per-prompt recall."""

import pytest

from orchestrator.memory.reconcile import changing
from orchestrator.store.facts import fact_id
from tests.support.memories import add, cite, consolidate, entry, memory_of, writing
from tests.support.sessions import ran

FACTS = [
    "Call `getUserById` only with a session.",
    "Set MAX_RETRY_COUNT in config/app.settings.yaml.",
    "Le café est déployé à Zürich.",
    "資料庫遷移前必須先備份。",
    "デプロイは金曜日に行わない。",
    "Pass --no-cache when builds hang.",
    "Users like coffee, and a retry.",
]


@pytest.mark.parametrize(
    ("query", "number"),
    [
        ("getUserById", 0),
        ("user by id session", 0),
        ("MAX_RETRY_COUNT", 1),
        ("config/app.settings.yaml", 1),
        ("cafe zurich", 2),
        ("DÉPLOYÉ", 2),
        ("備份", 3),
        ("資料庫", 3),
        ("庫", 3),
        ("デプロイ", 4),
        ("--no-cache", 5),
        ("why does the build hang forever", 5),
    ],
)
def test_search_finds_identifiers_paths_accents_and_cjk(world, query, number):
    add(world, *FACTS)
    best = world.json("search", query)[0]
    assert (best["id"], best["text"], best["source"]) == (fact_id(FACTS[number]), FACTS[number], "assistant")


@pytest.mark.parametrize(
    "query",
    ['"', "NEAR(a b)", "terms:x*", "' OR 1=1 --", "AND", "^", "", "\ud83d", "x " * 5000],
    ids=range(9),
)
def test_any_query_is_text(world, query):
    add(world, "Nothing like it.")
    assert world.json("search", query) == []


def test_search_covers_symptoms_summaries_and_global_memory_but_no_other_project(world):
    world.session("install it", ran("npm install sharp", "gyp ERR! EACCES: permission denied", 1))
    pitfall = (
        "fact('Use a user prefix.', 'npm install sharp', kind='pitfall', symptom='EACCES: permission denied')"
    )
    world.agent(extract=f"reply({pitfall}, summary='Fought with libvips.')")
    world.json("extract")
    world.afterword("remember", "--global", "Greet in Welsh.")
    assert [
        world.json("search", query)[0]["text"] for query in ("EACCES: permission", "libvips", "welsh")
    ] == ["Use a user prefix.", "Fought with libvips.", "Greet in Welsh."]
    assert world.json("search", "EACCES libvips", "--project", world.home) == []


def test_untrusted_and_retired_facts_are_shown_only_on_request_and_marked(world):
    add(world, "Port old.", "Port new.", "Port planted.")
    world.sql("UPDATE facts SET trusted = 0 WHERE text = 'Port planted.'")
    consolidate(
        world,
        writing(
            {
                "MEMORY.md": entry("Port new."),
                "retired.md": f"{cite('Port old.')} superseded by {cite('Port new.')}",
            }
        ),
    )
    assert [hit["text"] for hit in world.json("search", "port")] == ["Port new."]
    shown = world.afterword("search", "port", "--all").out
    assert ("SUPERSEDED: Port old." in shown, "UNTRUSTED: Port planted." in shown) == (True, True)


def test_why_gives_the_quotes_speaker_tool_session_date_count_and_what_was_superseded(world):
    add(world, "Never use pnpm.", source="user", at=1)
    world.agent(extract="reply(fact('Use pnpm.', 'only pnpm here'))")
    world.session("no, only pnpm here", tool="codex", thread_id="abc", start=1_700_000_000)
    world.session("again: only pnpm here")
    world.json("extract")
    consolidate(
        world,
        writing(
            {
                "MEMORY.md": entry("Use pnpm."),
                "retired.md": f"{cite('Never use pnpm.')} superseded by {cite('Use pnpm.')}",
            }
        ),
    )
    for reference in (fact_id("Use pnpm.")[:5], cite("Use pnpm."), "pnpm"):
        told = world.afterword("why", reference).out
        parts = (
            'user: "only pnpm here"',
            "2023-11-14 22:13, user, in codex session abc",
            "said 2 times",
            "superseded [f:",
        )
        assert all(part in told for part in parts), told


def test_why_knows_an_entry_by_the_agents_words_and_lists_several_matches(world):
    add(world, "Cache in var.", "Cache for an hour.")
    with memory_of(world) as memory, changing(memory):  # Version 0.1 let an agent reword an entry.
        files = {"MEMORY.md": f"- The stash sits in var. {cite('Cache in var.')}\n"}
        memory.commit(files, cause="consolidate", author="fake", live=[fact_id("Cache in var.")])
    assert world.json("why", "stash")[0]["text"] == "Cache in var."
    assert world.afterword("why", "unheard of").code == 2
    add(world, "Tea at four.", "Tea at five.")
    several = world.afterword("why", "tea")
    assert (several.code, fact_id("Tea at four.") in several.err, fact_id("Tea at five.") in several.err) == (
        2,
        True,
        True,
    )


def test_show_reads_the_root_and_cannot_leave_it(world):
    assert world.afterword("show").out == "There is no memory yet.\n"
    add(world, "A fact.")
    consolidate(world)
    (world.root / "link").symlink_to(world.data)
    assert world.afterword("show", "memory://root/MEMORY.md").out == world.handbook
    assert all(
        part in world.afterword("show", "memory://root").out
        for part in ("A fact.", "memory://root/rollout_summaries/\n")
    )
    escapes = [
        "../../config.yaml",
        "%2e%2e/%2E%2E/config.yaml",
        "link/config.yaml",
        f"/{world.data}/config.yaml",
        ".work",
        "a%00",
        "x" * 999,
    ]
    for uri in [*(f"memory://root/{path}" for path in escapes), "memory://rootx", "/etc/passwd"]:
        result = world.afterword("show", uri)
        assert (result.code, result.out) == (2, ""), uri


@pytest.fixture
def ask(world):
    """A session that began before all but one of these were learned."""
    world.json("remember", "Always be brief.")
    world.configure(consolidate={"agent": "builtin", "min_interval_minutes": 60})
    world.afterword("install", "claude", "gemini")
    session = world.session()
    world.injected(session=session)
    world.settle()
    add(
        world, "Stripe webhooks need the raw body.", "`parseInvoice` rounds down.", "資料庫遷移前必須先備份。"
    )
    yield lambda prompt: [
        line[2:]
        for line in world.injected("UserPromptSubmit", session, prompt=prompt).splitlines()
        if line[:2] == "- "
    ]
    world.settle()


def test_a_prompt_gets_the_entries_that_clearly_match_each_once(world, ask):
    assert ask("please fix the body text of the page") == ask('always be brief " OR *') == []
    assert ask("why does the Stripe webhook fail?") == ["Stripe webhooks need the raw body."]
    assert ask("the stripe webhook again") == []
    assert ask("look at parseInvoice") == ["`parseInvoice` rounds down."]
    assert ask("幫我做資料庫遷移") == ["資料庫遷移前必須先備份。"]


@pytest.mark.parametrize("number", [55, 210])
def test_facts_of_another_project_do_not_crowd_out_a_match(world, ask, number):
    add(world, *(f"Kafka topics of team {team} are kept." for team in range(number)))
    world.afterword("remember", "Known.", "--project", world.home)
    world.sql("UPDATE facts SET project_id = ? WHERE text LIKE 'Kafka%'", world.root_of(world.home).name)
    add(world, "Kafka topics are compacted.")
    assert ask("list the kafka topics") == ["Kafka topics are compacted."]


def test_facts_that_a_session_has_do_not_crowd_out_one_that_it_lacks(world, ask):
    add(world, *(f"Kafka topics of team {team} are kept." for team in range(4)))
    assert [len(ask("list the kafka topics")) for _ in range(3)] == [3, 1, 0]


def test_per_prompt_recall_keeps_to_trusted_facts_of_this_project_and_can_be_switched_off(world, ask):
    world.afterword("remember", "Kafka topics are compacted.", "--project", world.home)
    add(world, "Kafka topics are planted.")
    world.sql("UPDATE facts SET trusted = 0 WHERE text LIKE '%planted.'")
    assert ask("list the kafka topics") == []
    world.configure(recall={"per_prompt": False})
    world.json("status")
    assert ask("why does the Stripe webhook fail?") == []


def test_why_finds_an_entry_by_the_words_that_were_typed(world):
    world.agent(extract="reply(fact('Write prices in cents.', 'stop using floats'))")
    world.session("stop using floats for prices")
    world.json("run")
    assert [fact["text"] for fact in world.json("why", "floats")] == ["Write prices in cents."]
    assert "No entry or quote has the words 'doubles'" in world.afterword("why", "doubles").err
