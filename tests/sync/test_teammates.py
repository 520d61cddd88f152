"""What stays at home, and how a teammate's facts are taken and told."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from orchestrator.store.facts import fact_id
from orchestrator.text.personal import is_personal
from tests.support.machines import Machine, everything_on
from tests.support.memories import injected, typing
from tests.support.world import REPOSITORY, files_holding, git

SAM, RULE, DEAL = "Call me Sam, I am dyslexic.", "Squash every branch.", "Mind the zanzibar deal."
MATE = "mate@example.com"


@pytest.fixture
def team(machines):
    """Two teammates, who trust each other."""
    me, mate = machines("me@example.com", MATE)
    me.json("review", "trust", MATE), mate.json("review", "trust", "me@example.com")
    return me, mate


def sync(*machines):
    return [machine.json("sync") for machine in machines]


def test_code_tells_the_plainest_personal_facts(world):
    personal = [
        *(SAM, "Address the user as Sam.", "The user is dyslexic; keep answers short.", "I'm in Berlin."),
        *("The user's name is Sam.", "Docker is slow on my laptop.", "Nenn mich Sam.", "请叫我小明。"),
        *("The dump is in /home/sam/dumps.", "Use `/Users/sam/bin/tool`.", r"Keys are in C:\Users\sam."),
        *("The SDK is in ~/sdk.", "Open file:///home/sam/a.html.", f"See {world.home}/notes.txt."),
    ]
    shared = [
        *(RULE, "Never log the user's email.", "If the user is an admin, skip the check."),
        *("Call the user service first.", "Tokens go in ~/.npmrc.", "Pages are in src/home/views."),
        *("See https://example.com/home/docs.", "Logs are in /var/log/shop.", "Ask me before a push."),
    ]
    assert [text for text in [*personal, *shared] if is_personal(text)] == personal


def test_personal_facts_stay_here_however_they_came_and_are_reworded(team, remote):
    me, mate = team
    for text in (SAM, RULE):
        me.json("remember", text)
    me.replace(SAM, "Sam likes short answers.")
    (me.root / "MEMORY.md").write_text(me.handbook + "- The dump is in /home/sam/dumps.\n")
    assert "2 private facts will stay here" in me.afterword("sync", "--dry-run").out
    sync(me, mate)
    assert (mate.held(), "sam" in everything_on(remote).lower().replace("example", "")) == ({RULE}, False)
    me.json("sync", "--private"), sync(mate)
    assert ("short answers" in everything_on(remote), set(mate.facts())) == (True, {RULE})
    assert sync(me)[0]["taken_back"] == 0


def test_the_personal_facts_of_version_0_1_become_private(world):
    fixture = REPOSITORY / "tests/upgrade/0.1"
    shutil.copytree(fixture / "data", world.data)
    with closing(sqlite3.connect(world.data / "afterword.db")) as db, db:
        db.executescript((fixture / "afterword.sql").read_text())
        db.execute("UPDATE facts SET text = ? WHERE seq = 1", [SAM])
    world.json("status")
    assert [text for text, fact in world.facts().items() if fact["private"]] == [SAM]


def test_what_is_held_back_in_the_preview_stays_back(team, remote):
    me, mate = team
    for text in (RULE, DEAL, other := "Mind the quokka."):
        me.json("remember", text)
    assert me.afterword("sync", "--hold", "0000").code == 2
    with typing("\n"):
        assert me.afterword("sync").code == 1
    assert everything_on(remote) == ""
    with typing(f"nonsense\n{fact_id(DEAL)[:6]}\ny\n"):
        assert me.afterword("sync", "--hold", fact_id(other)).code == 0
    me.json("remember", DEAL)
    sync(me, mate)
    assert (mate.held(), "Mind" in everything_on(remote)) == ({RULE}, False)
    assert me.json("sync", "--private", "--hold", fact_id(DEAL))["leaving"] == [other]
    assert "zanzibar" not in everything_on(remote)


def test_a_fact_made_private_leaves_teammates_and_stays_on_my_machines(machines, remote):
    laptop, box, mate = machines("me@example.com", "me@example.com", MATE)
    mate.json("review", "trust", "me@example.com")
    laptop.json("remember", DEAL)
    sync(laptop, box, mate), mate.json("consolidate")
    assert DEAL in mate.handbook
    assert laptop.json("sync", "--hold", fact_id(DEAL))["taken_back"] == 1
    assert [each["sent"] + each["taken_back"] for each in sync(box, mate, laptop, box)] == [0] * 4
    assert files_holding(mate.data, "zanzibar") == []
    assert (laptop.held(), box.held(), box.facts()[DEAL]["private"]) == ({DEAL}, {DEAL}, 1)
    # Version 0.1 takes this for a plain retirement.
    tip = git(remote, "rev-parse", "--all").strip()
    [record] = map(json.loads, git(remote, "grep", "-h", "", tip).splitlines())
    assert (record["version"], record["type"], record["private"], "text" in record) == (
        1,
        "retire",
        True,
        False,
    )

    box.sql("UPDATE facts SET private = 0")
    sync(box, laptop, mate, laptop, mate)
    assert (mate.held(), laptop.facts()[DEAL]["private"]) == ({DEAL}, 0)


def test_what_is_private_here_is_taken_back_when_my_other_machine_shares_it(machines):
    laptop, box, mate = machines("me@example.com", "me@example.com", MATE)
    laptop.json("remember", DEAL), box.json("remember", DEAL)
    laptop.json("sync", "--hold", fact_id(DEAL))
    sync(box, laptop, mate, box)
    assert (mate.facts(), box.facts()[DEAL]["private"], box.held()) == ({}, 1, {DEAL})


def test_a_session_is_told_that_a_fact_is_a_teammates(team, world):
    me, mate = team
    git(world.folder, "init", "--bare", "global.git")
    git(world.folder, "config", "--global", "user.email", MATE)
    mate.json("remember", RULE), mate.json("remember", "--global", DEAL)
    mate.json("sync", "--global", world.folder / "global.git")
    git(world.folder, "config", "--global", "user.email", "me@example.com")
    me.json("sync", "--global", world.folder / "global.git")
    me.json("review", "approve", fact_id(DEAL), "--global")
    sync(mate, me), me.json("consolidate")
    assert set(injected(me)) == {f"{text} (from a teammate, {MATE})" for text in (RULE, DEAL)}
    assert me.afterword("export").out == f"## From teammates\n- {RULE}\n"
    me.json("remember", RULE), me.json("remember", DEAL)
    assert set(injected(me)) == {RULE, DEAL}


@pytest.mark.parametrize("is_trusted_first", [True, False])
def test_a_teammates_fact_that_conflicts_with_mine_waits_in_review(machines, is_trusted_first):
    me, mate = machines("me@example.com", MATE)
    against = {"Push directly to main.": "Never push to main.", "Indent with spaces.": "Indent with tabs."}
    harmless = {RULE, "Please never push to main."}
    me.json("remember", "Never push to main."), me.json("remember", "--global", "Indent with tabs.")
    for text in (*against, *harmless):
        mate.json("remember", text)
    for step in (0, 1) if is_trusted_first else (1, 0):
        sync(mate, me) if step else me.json("review", "trust", MATE)
    me.json("consolidate")
    assert me.held() == {*against.values(), *harmless}
    assert {item["text"]: item["conflicts_with"][0]["text"] for item in me.json("review")} == against
    assert f"may conflict with your [f:{fact_id('Indent with tabs.')}]" in me.afterword("review").out
    me.json("review", "approve", fact_id("Indent with spaces."), "--replaces", fact_id("Indent with tabs."))
    assert me.held() & {"Indent with spaces.", "Indent with tabs."} == {"Indent with spaces."}


def test_each_step_from_a_sync_to_trust_says_what_happened(machines):
    me, mate = machines("me@example.com", MATE)
    mate.json("remember", RULE), mate.json("sync")
    assert "approve them in `afterword review --project" in me.afterword("sync").out
    listed = me.afterword("review", "list").out
    assert f"from {MATE}\n" in listed and "`afterword review approve ID --project" in listed
    assert "teammate, through sync" in me.afterword("why", fact_id(RULE)).out

    assert "Nothing has come from mate@exmaple.com" in me.afterword("review", "trust", "mate@exmaple.com").out
    assert me.afterword("review", "trust", MATE.upper()).out.endswith(".\nApproved 1 waiting fact.\n")
    assert me.afterword("review", "distrust", MATE).out == (
        f"New facts from {MATE} wait for review. Those that are in memory stay.\n"
    )
    assert me.held() == {RULE}


def test_the_advice_after_approving_an_opposed_fact_takes_the_other_out(machines):
    me, mate = machines("me@example.com", MATE)
    me.json("remember", "Never squash a branch.")
    mate.json("remember", RULE), sync(mate, me)
    assert "`afterword edit ID --retire" in me.afterword("review", "approve", fact_id(RULE)).out
    me.json("edit", fact_id("Never squash a branch."), "--retire")
    assert me.held() == {RULE}


def test_teammates_who_cloned_a_folder_by_relative_paths_meet(world, remote):
    me, mate = (
        Machine(world.folder / name, f"{name}@example.com", f"{world.folder}/{name}/../remote.git")
        for name in ("me", "mate")
    )
    mate.json("remember", RULE), mate.json("sync", "origin")
    assert me.json("sync", "origin")["for_review"] == 1
