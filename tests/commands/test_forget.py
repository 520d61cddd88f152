"""After `forget`, no byte of the data folder holds the words, and nothing brings them back."""

import json
import time

import pytest

from orchestrator.store.facts import fact_id
from tests.support.memories import add, cite, entry, writing
from tests.support.sessions import said
from tests.support.world import files_holding, wait_for

TYPED = "the zanzibar deal closes in March, keep it out of commits"
FACT = "Keep the zanzibar deal out of commits."
KEPT = "Rule: indent with tabs."
# It finds the matter in any turn that it is shown, and words it anew each time.
PARAPHRASER = f"""
held = [turn["text"] for turn in turns if "zanzibar" in turn["text"]]
text = {FACT!r} if calls == 1 else f"Hide zanzibar, take {{calls}}."
found = [fact(text, held[0], kind="decision")] if held else []
found += [fact({KEPT!r}, {KEPT!r}, *held[:1])] if any({KEPT!r} in turn["text"] for turn in turns) else []
about = "zanzibar talk" if held else "Talk."
print(json.dumps({{"rollout_summary": about, "rollout_slug": about, "facts": found}}))
"""


@pytest.fixture
def session(world):
    """The matter is in a merged entry, a topic, a skill, a summary, another fact's quotes and two
    revisions.
    """
    session = world.session(TYPED, said("I will not mention zanzibar."), KEPT)
    add(world, "Commits are public.")
    blended = f"- Commits are public, so no zanzibar there. {cite(FACT)} {cite('Commits are public.')}\n"
    skill = f"---\nname: hush\ndescription: About zanzibar\n---\n{cite(FACT)}"
    files = {"MEMORY.md": entry(KEPT), "topics/commits.md": blended, "skills/hush/SKILL.md": skill}
    world.agent(extract=PARAPHRASER, consolidate=writing(files))
    world.afterword("install", "claude")
    world.json("run")
    world.json("review", "approve", "hush", "--link")
    world.afterword("remember", "A later rule.")
    world.afterword("view")
    assert len(files_holding(world.data, "zanzibar")) >= 7
    world.agent(extract=PARAPHRASER)
    return session


def test_a_forgotten_fact_leaves_no_trace_and_a_paraphrase_does_not_bring_it_back(world, session):
    result = world.afterword("forget", fact_id(FACT)[:6])

    assert "own transcripts" in result.out
    assert files_holding(world.data, "zanzibar") == []
    assert entry("Commits are public.").encode() in world.outputs()["topics/commits.md"]
    assert world.json("run", "--redo")["status"] == "completed"
    assert "zanzibar" not in world.prompts("extract")[-1]
    world.json("rollback", 1)
    assert files_holding(world.data, "zanzibar") == []
    assert entry(KEPT) in world.handbook
    assert "(forgotten)" in world.afterword("why", fact_id(FACT)).out


def test_a_forgotten_session_is_never_read_again_and_what_others_said_too_stays(world, session):
    world.session(KEPT)
    world.json("run")
    assert world.json("forget", "--session", session.thread_id[:8])["forgotten"] == [fact_id(FACT)]
    assert files_holding(world.data, "zanzibar") == []
    fork = world.session()
    fork.path.write_text(session.path.read_text().replace(session.thread_id, fork.thread_id))
    session.add("more on zanzibar")
    assert world.json("run", "--redo")["skipped"] == {"forgotten": 1}
    assert (files_holding(world.data, "zanzibar"), entry(KEPT) in world.handbook) == ([], True)


def test_forgetting_stops_a_run_that_has_the_words_in_its_folder(world, session):
    world.agent(consolidate="signal_and_wait(); file_all()")
    worker = world.spawn("consolidate")
    wait_for((world.agent_dir / "running").exists)
    world.json("forget", fact_id(FACT))
    assert files_holding(world.data, "zanzibar") == []
    assert worker.wait(30) == 130
    assert world.json("status")["pending_facts"] == 1


def test_a_global_fact_and_an_imported_one_can_be_forgotten(world):
    world.afterword("remember", FACT, "--global")
    output = {"thread_id": "t", "rollout_summary": "On zanzibar.", "raw_memory": "- Call zanzibar.\n- Other."}
    (world.folder / "in.jsonl").write_text(json.dumps(output))
    world.json("import", world.folder / "in.jsonl")
    world.json("forget", cite(FACT), fact_id("Call zanzibar."))
    world.json("import", world.folder / "in.jsonl")
    assert (files_holding(world.data, "zanzibar"), world.json("status")["pending_facts"]) == ([], 1)


def test_other_facts_with_the_same_words_are_named(world):
    add(world, "Call zanzibar.", "Call zanzibar at noon.")
    assert fact_id("Call zanzibar at noon.") in world.afterword("forget", fact_id("Call zanzibar.")).err


def test_only_the_users_later_word_teaches_it_again(world):
    add(world, FACT, source="user")
    world.json("forget", fact_id(FACT))
    add(world, FACT)
    add(world, FACT, source="user", at=time.time() - 60)
    assert files_holding(world.data, "zanzibar") == []
    world.afterword("remember", FACT)
    assert FACT in world.afterword("context").out


def test_an_unknown_or_ambiguous_id_lists_the_candidates_and_changes_nothing(world):
    texts = [f"Fact {number}." for number in range(600)]
    add(world, *texts)
    by_start = {}
    twins = next(
        (by_start[start], text)
        for text in texts
        if by_start.setdefault(start := fact_id(text)[:4], text) != text
    )
    ambiguous = world.afterword("forget", fact_id(texts[0]), fact_id(twins[0])[:4])
    assert (ambiguous.code, all(text in ambiguous.err for text in twins)) == (2, True)
    assert fact_id("Fact 77.") in world.afterword("forget", "Fact 77").err
    assert world.afterword("forget", "--session", "nope").code == world.afterword("forget").code == 2
    assert len(world.facts()) == 600


def test_a_short_fact_takes_nothing_else_with_it(world, session):
    world.afterword("remember", "About")
    world.json("forget", fact_id("About"))
    assert "skills/hush/SKILL.md" in world.outputs()


def test_earlier_wordings_and_an_agents_labels_go_too(world):
    typo = "The zanzibar deal closes in Marhc."
    add(world, typo, "Other.")
    topic = f"---\nname: x\ndescription: On Zanzibar\n---\n## Zanzibar\n{entry(typo)}{entry('Other.')}"
    world.agent(
        consolidate=writing({"MEMORY.md": "- [Zanzibar](topics/zanzibar.md)", "topics/zanzibar.md": topic})
    )
    world.json("consolidate")
    (world.root / "topics/zanzibar.md").write_text(topic.replace("Marhc", "March"))
    world.json("forget", fact_id(typo.replace("Marhc", "March")))
    assert files_holding(world.data, "anzibar") == []
    assert entry("Other.").encode() in b"".join(world.outputs().values())


def test_a_rollback_says_that_it_does_not_undo_a_forgetting(world):
    world.json("forget", world.json("remember", "Never push to main.")["id"])
    assert "stays forgotten" in world.afterword("rollback").err
    assert "Never push" not in world.afterword("context").out
