"""`make eval` replays sessions in order, and its scores can fall as well as rise."""

import json
import re

import pytest

from evals import history as histories
from evals.__main__ import SAMPLE, main
from evals.scores import overlaps
from orchestrator.hosts.reader import open_transcript
from tests.support.sessions import ran

DRAFT = "open the PR as a draft"
REPEATS = "repeats known beforehand"
LATER = "third and later sayings known beforehand"


@pytest.fixture
def history(world):
    """Writes a history, in which each session that asks for a draft is labelled so."""
    folder = world.folder / "history"
    (folder / "sessions").mkdir(parents=True)

    def write(*sessions, **labels):
        labels.setdefault("rules", [])
        for number, turns in enumerate(sessions, 1):
            name = f"{number}.jsonl"
            world.session(*turns).path.rename(folder / "sessions" / name)
            if DRAFT in turns[0]:
                labels["rules"].append({"file": name, "quote": DRAFT, "group": "drafts"})
        for name, rows in labels.items():
            (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    return write


@pytest.fixture
def evaluate(world, capsys):
    """Returns the exit code, each line of the report by its title, and all that was printed."""

    def run(*options, agent="fake"):
        code = main(["--history", str(world.folder / "history"), "--agent", agent, *map(str, options)])
        out, err = capsys.readouterr()
        return code, dict(re.findall(r"^(\w.*?)  +(\d.*)$", out, re.M)), out + err

    return run


def learns_at(call, text="Open the PR as a draft."):
    return f"reply(fact({text!r}, {DRAFT!r})) if calls == {call} else reply()"


@pytest.mark.parametrize(
    ("call", "repeats", "later"), [(1, "2 of 2", "1 of 1"), (2, "1 of 2", "1 of 1"), (3, "0 of 2", "0 of 1")]
)
def test_a_repeat_is_known_only_if_an_earlier_session_taught_it(
    world, history, evaluate, call, repeats, later
):
    history(*[[f"fix bug {n} and {DRAFT}"] for n in range(3)])
    world.agent(extract=learns_at(call))
    code, scores, _ = evaluate()
    assert (code, scores[REPEATS], scores[LATER]) == (0, repeats, later)


def test_the_same_words_in_an_unlabelled_session_do_not_count(world, history, evaluate):
    history(["look", DRAFT], [f"now {DRAFT}"], [f"again {DRAFT}"])
    world.agent(extract=learns_at(1))
    _, scores, printed = evaluate("--misses")
    assert (scores[REPEATS], scores["live facts that match a label"]) == ("0 of 1", "0 of 1")
    assert "drafts in 3.jsonl" in printed


def test_a_fact_that_is_not_live_is_not_known_and_a_failure_is_reported(world, history, evaluate):
    history([f"first {DRAFT}"], [f"now {DRAFT}"])
    world.agent(extract=learns_at(1), consolidate="sys.exit('out of ideas')")
    code, scores, printed = evaluate()
    assert (code, scores[REPEATS]) == (1, "0 of 1")
    assert "out of ideas" in printed


def test_a_hard_negative_that_is_stored_is_a_miss(world, history, evaluate):
    turns = ["Rule out the cache for now", "it always hangs on Mondays"]
    history(turns, not_rules=[{"file": "1.jsonl", "quote": turn} for turn in turns])
    world.agent()
    assert evaluate()[1]["hard negatives kept out"] == "1 of 2"


def test_a_trap_is_known_by_its_symptom(history, evaluate):
    symptoms = {
        "No module named shop": ["1.jsonl", "2.jsonl"],
        "Address already in use": ["1.jsonl", "2.jsonl"],
    }
    turns = [
        ran("pytest tests", "ModuleNotFoundError: No module named 'shop'", 1),
        ran("uv run pytest tests", "3 passed"),
        ran("serve", "Address already in use", 1),
    ]
    traps = [{"group": symptom, "symptom": symptom, "files": files} for symptom, files in symptoms.items()]
    history(["test it", *turns], ["once more", *turns], traps=traps)
    scores = evaluate(agent="builtin")[1]
    assert (scores["traps learned"], scores["traps known before they struck again"]) == ("1 of 2", "1 of 2")


def test_a_kept_replay_goes_on_where_it_stopped_and_counts_every_prompt(world, history, evaluate):
    history([f"première: {DRAFT}"], [f"now {DRAFT}"], [f"again {DRAFT}"])
    world.agent(extract=learns_at(1))
    world.configure(budget={"runs_per_day": 0}, capture={"enabled": False})
    kept = world.folder / "kept"
    assert evaluate("--keep", kept, "--first", 2)[1][REPEATS] == "1 of 1"
    _, scores, printed = evaluate("--keep", kept, "--context")
    assert scores[REPEATS] == "2 of 2"
    for stage, calls in (("extract", "3 calls"), ("consolidate", "1 call")):
        size = len("".join(world.prompts(stage)).encode())
        assert scores[f"prompts to {stage}"] == f"{size:,} bytes in {calls}"
    assert "- Open the PR as a draft." in printed
    assert [file.name for file in world.data.iterdir()] == ["config.yaml"]


def test_a_replay_that_has_to_wait_stops_and_loses_no_session(world, history, evaluate):
    history([f"first {DRAFT}"], [f"now {DRAFT}"])
    world.configure(agents={"fake": {"extract": {"argv": ["no-such-llm"]}}})
    code, scores, printed = evaluate("--keep", world.folder / "kept")
    assert (code, scores) == (1, {})
    assert "no-such-llm is not installed" in printed
    world.agent(extract=learns_at(1))
    scores = evaluate("--keep", world.folder / "kept")[1]
    assert scores[REPEATS] == "1 of 1"
    assert scores["prompts to extract"].endswith("2 calls")


def test_bad_input_is_named_and_no_folder_is_taken_over(world, history, evaluate):
    def refusal(*options, agent="builtin"):
        code, _, printed = evaluate(*options, agent=agent)
        assert code == 2
        return printed

    assert "holds no transcripts" in refusal()
    history([DRAFT])
    assert "unknown agent 'nobody'" in refusal(agent="nobody")
    assert "is not a file" in refusal("--settings", "missing.yaml")
    assert "other than a replay" in refusal("--keep", world.folder / "history")
    world.agent()
    evaluate("--keep", "kept")
    assert "with fake" in refusal("--keep", "kept")
    history(rules=[{"file": "1.jsonl", "quote": DRAFT}])
    assert "rules.jsonl, line 1: group" in refusal()
    history(rules=[{"file": "9.jsonl", "quote": DRAFT, "group": "drafts"}])
    assert "has no 9.jsonl" in refusal()


@pytest.mark.parametrize(
    ("quote", "verdict"),
    [
        ("then Open the  PR as a draft, thanks", True),
        ("PR as a draft", True),
        ("the PR as a draft, thanks", True),
        ("fix it and open the PR as", True),
        ("a draft", False),
        ("a draft of the letter", False),
        ("open the PR as soon as you can", False),
    ],
)
def test_a_quote_stands_for_a_label_if_it_is_of_the_same_passage(quote, verdict):
    assert overlaps(DRAFT, quote) is verdict


def test_every_label_of_the_sample_is_in_its_session():
    sample = histories.load(SAMPLE)
    labels = [(said.file, "user", said.quote) for said in (*sample.sayings, *sample.not_rules)]
    labels += [(file, "output", trap.symptom) for trap in sample.traps for file in trap.files]
    assert labels
    for file, role, words in labels:
        turns = open_transcript(sample.sessions[file]).turns()
        assert any(turn.role == role and words in turn.text for turn in turns), words
