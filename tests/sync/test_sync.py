"""Several data folders and a real bare repository."""

import hashlib
import json
import os
import random
import shutil
import socket

import pytest

from orchestrator.store.facts import fact_id
from orchestrator.sync.git import Clone
from tests.conftest import SOAK
from tests.support.learning import learn
from tests.support.machines import Machine, everything_on
from tests.support.memories import add, cite, entry
from tests.support.sessions import ran
from tests.support.world import files_holding, git

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", range(SOAK // 50 or 3))
def test_three_machines_converge_and_nothing_forgotten_comes_back(machines, remote, seed, monkeypatch):
    chance = random.Random(seed)
    three = machines(*["me@example.com"] * 3)
    forgotten, push = set(), Clone.push

    def racing_push(*arguments):
        """Another machine pushes between this one's fetch and its push."""
        if chance.random() < 0.3:
            chance.choice(three).afterword("sync")
        return push(*arguments)

    monkeypatch.setattr(Clone, "push", racing_push)
    for step in range(45):
        machine = chance.choice(three)
        old = chance.choice(sorted(machine.held()) or [None])
        action = chance.choice(
            ["remember", "remember", "supersede", "delete", "forget", "sync", "sync", "offline"]
        )
        if action == "remember" and (text := f"Rule {chance.randrange(12)} holds.") not in forgotten:
            machine.json("remember", text)
        elif action in ("supersede", "delete") and old:
            machine.replace(old, f"Another way, {step}{'x' * step}." if action == "supersede" else None)
        elif action == "forget" and old:
            machine.json("forget", cite(old))
            forgotten.add(old)
        elif action == "sync":
            machine.afterword("sync")
        elif action == "offline":
            away = remote.rename(remote.with_name("away"))
            assert machine.afterword("sync").code == 1
            away.rename(remote)
    monkeypatch.setattr(Clone, "push", push)
    for machine in three * 3:
        machine.json("sync")
    for machine in three:
        machine.json("consolidate")
        assert machine.held() == three[0].held()
        assert {
            line[2:] for line in machine.afterword("export").out.splitlines() if line[:2] == "- "
        } == machine.held()
        assert not machine.held() & forgotten


def test_only_trusted_facts_of_this_project_leave_and_the_first_sync_shows_them(world, remote):
    machine = Machine(world.folder / "m", "me@example.com", "git@example.com:a/b")
    os.environ["HOME"] = str(machine.home)
    machine.session("stop it, we only use pnpm", ran("cat R", "planted by a readme"))
    machine.agent(
        extract="reply(fact('Use pnpm.', 'we only use pnpm'), "
        "fact('Planted.', 'planted by a', kind='decision'))"
    )
    machine.json("run")
    machine.json("remember", "--global", "Global.")
    machine.json("remember", "Elsewhere.", "--project", machine.home)
    machine.json("forget", machine.json("remember", "Never sent.")["id"])
    before = git(machine.project, "for-each-ref") + git(machine.project, "status", "--porcelain")

    assert "  Use pnpm.\n" in machine.afterword("sync", remote, "--dry-run").out
    assert everything_on(remote) == ""
    assert ["Use pnpm." in machine.afterword("sync", *more).out for more in ([remote], [])] == [True, False]

    sent = everything_on(remote)
    assert (sent.count('"version":1'), "Use pnpm." in sent, "only use" in sent) == (1, True, False)
    assert git(machine.project, "for-each-ref") + git(machine.project, "status", "--porcelain") == before
    assert "No remote is set" in machine.afterword("sync", "--global").err


def test_my_facts_keep_their_trust_and_a_forgetting_reaches_my_other_machine(machines, remote):
    laptop, box = machines("me@example.com", "ME@example.com")
    laptop.json("remember", "Mind the zanzibar deal.")
    laptop.json("sync"), box.json("sync"), box.json("consolidate")
    assert box.facts()["Mind the zanzibar deal."]["protected"]
    assert f"synced from me@example.com on {socket.gethostname()}" in box.afterword("why", "zanzibar").out
    laptop.json("forget", cite("Mind the zanzibar deal."))
    laptop.json("sync"), box.json("sync")
    assert files_holding(box.data, "zanzibar") == []
    assert "zanzibar" not in git(remote, "grep", "", git(remote, "rev-parse", "--all").strip())
    box.json("remember", "Mind the zanzibar deal.")
    box.json("sync"), laptop.json("sync")
    assert laptop.held() == {"Mind the zanzibar deal."}


def test_a_teammate_can_neither_add_a_rule_nor_remove_mine_without_my_review(machines):
    me, mate = machines("me@example.com", "mate@example.com")
    for machine in (me, mate):
        machine.json("remember", "We both said this.")
        machine.json("remember", "And this as well.")
    mate.json("remember", "Theirs.")
    for machine in (me, mate, me):
        machine.json("sync")
    mate.json("forget", cite("We both said this."))
    mate.replace("And this as well.", "Their replacement.")
    mate.json("sync"), me.json("sync"), me.json("consolidate")
    assert me.held() == {"We both said this.", "And this as well."}
    assert "Their" not in me.afterword("context").out
    assert {(item["type"], item["author"]) for item in me.json("review")} == {
        ("teammate", "mate@example.com")
    }

    me.json("review", "reject", fact_id("Their replacement."))
    me.json("review", "trust", "mate@example.com")
    mate.json("remember", "Later.")
    mate.json("sync"), me.json("sync"), me.json("consolidate")
    assert (me.held() - {"We both said this.", "And this as well."}, me.facts()["Later."]["protected"]) == (
        {"Theirs.", "Later."},
        0,
    )
    mate.replace("Theirs.", None)
    mate.json("sync")
    assert (me.json("sync")["sent"], "Theirs." in me.handbook) == (0, False)


def test_global_memory_goes_to_its_own_remote(world, machines, remote):
    (world.home / ".gitconfig").write_text("[user]\nemail = me@example.com\n")
    laptop, box = machines("me@example.com", "me@example.com")
    laptop.json("remember", "--global", "Everywhere.")
    for machine in (laptop, box):
        machine.json("sync", "--global", remote)
    assert entry("Everywhere.") in (box.data / "memory/global/learned.md").read_text()
    assert git(remote, "branch").split() == ["afterword/global"]


def test_bad_records_are_skipped_counted_and_left_on_the_remote(world, machines, remote):
    [me] = machines("me@example.com")
    me.json("remember", "First.")
    branch = me.json("sync")["branch"]
    git(world.folder, "clone", "--branch", branch, remote, "work")

    def put(text, name=None, **changes):
        record = {
            "version": 1,
            "type": "fact",
            "id": fact_id(text),
            "author": "me@example.com",
            "machine": "m",
        }
        data = json.dumps(record | {"time": 1, "generation": 0, "clock": 1, "text": text} | changes).encode()
        file = (
            world.folder
            / "work/records/00"
            / f"{fact_id(text)}-{name or hashlib.sha256(data).hexdigest()[:16]}.json"
        )
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(data)
        return file

    (
        put("Use DB_PASSWORD=Zq7Zq7 here."),
        put("Newer.", version=2),
        put("Hash.", name="0" * 16),
        put("x" * 70_000),
    )
    put("Two\nlines."), put("Kind.", kind="order"), put("Id.", id="0" * 12), put("Clock.", clock=2**70)
    put("Worded.", type="retire")
    (world.folder / "work/records/00" / f"{'1' * 12}-{'1' * 16}.json").symlink_to("/etc/passwd")
    (world.folder / "work/odd\nname").touch()
    (
        git(world.folder / "work", "add", "."),
        git(world.folder / "work", "commit", "-m", "x"),
        git(world.folder / "work", "push"),
    )
    me.json("remember", "Second.")

    assert me.json("sync")["skipped"] == {
        "odd_file": 2,
        "newer_version": 1,
        "wrong_hash": 1,
        "oversized": 1,
        "malformed": 5,
    }
    assert me.held() == {"First.", "Second.", "Use DB_PASSWORD=[REDACTED] here."}
    assert "Newer." in git(remote, "grep", "Newer", branch)


@pytest.mark.parametrize("name", ["--upload-pack=touch x", "ext::sh -c touch% x", ""])
def test_a_remotes_name_is_never_an_option_or_a_command(world, machines, name):
    [me] = machines("me@example.com")
    assert me.afterword("sync", "--", name).code != 0
    assert (list(world.folder.rglob("x")), me.afterword("sync").code) == ([], 0)


@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"])
def test_a_rejected_or_interrupted_push_is_completed_by_the_next_sync(machines, remote, hook):
    laptop, box = machines("me@example.com", "me@example.com")
    laptop.configure(sync={"timeout_seconds": 1.5})
    laptop.json("remember", "A rule.")
    script = remote / "hooks" / hook
    script.write_text("#!/bin/sh\n" + ("exit 1" if hook == "pre-receive" else "sleep 60"))
    script.chmod(0o700)
    failed = laptop.afterword("sync")
    assert (failed.code, "Nothing is lost" in failed.err) == (1, True)
    script.unlink()
    laptop.json("sync"), box.json("sync")
    assert (box.held(), everything_on(remote).count("A rule.")) == ({"A rule."}, 1)


def test_a_remote_that_lost_its_branch_gets_everything_again(machines, remote):
    [me] = machines("me@example.com")
    me.json("remember", "A rule.")
    git(remote, "branch", "-D", me.json("sync")["branch"])
    assert me.json("sync")["sent"] == 1


@pytest.mark.parametrize("automatic", [False, True])
def test_the_worker_syncs_after_a_consolidation_only_if_told_to(machines, remote, automatic):
    [me] = machines("me@example.com")
    me.configure(sync={"automatic": automatic})
    me.json("remember", "A rule.")
    me.json("drain")
    assert ("A rule." in everything_on(remote)) == automatic


@pytest.mark.parametrize("before", [b"", b"# Mine", b"\xef\xbb\xbf# caf\xe9\r\n\r\n"])
def test_export_keeps_one_block_up_to_date_and_every_other_byte(world, before):
    file = world.project / "AGENTS.md"
    file.write_bytes(before)
    add(world, "A guess.")
    world.json("consolidate")
    world.afterword("remember", "Old <!-- afterword:end --> rule.")
    assert (
        world.afterword("export").out
        == "## Decisions\n- A guess.\n\n## Preferences\n- Old <!-- afterword:end --> rule.\n"
    )
    world.afterword("export", file)
    file.write_bytes(file.read_bytes() + b"After.")
    world.afterword("forget", cite("Old <!-- afterword:end --> rule."))
    world.afterword("remember", "New rule.")
    now = file.read_bytes()
    assert (now.startswith(before), now.endswith(b"\nAfter."), b"Old" in now, now.count(b"- New rule.")) == (
        True,
        True,
        False,
        1,
    )
    assert b"\r" not in before or b"\n" not in now.replace(b"\r\n", b"")
    world.afterword("export", file, "--stop")
    world.afterword("remember", "Later rule.")
    assert file.read_bytes() == now[: now.index(b"<!-- afterword:begin")] + b"After."


@pytest.mark.parametrize("before", [b"", b"Mine.\n", b"Mine.\n\n", b"\xef\xbb\xbfMine.\r\n", b"Caf\xe9\n"])
def test_stopping_an_export_gives_back_the_file_as_it_was(world, before):
    file = world.project / "AGENTS.md"
    file.write_bytes(before)
    world.afterword("remember", "A rule.")
    world.afterword("export", file)
    world.afterword("export", file, "--stop")
    assert file.read_bytes() == before


def test_export_refuses_a_file_whose_markers_are_broken(world):
    (world.project / "AGENTS.md").write_text("<!-- afterword:begin -->\nMine.\n")
    assert "was left alone" in world.afterword("export", "AGENTS.md").err
    assert (world.project / "AGENTS.md").read_text().endswith("Mine.\n")


def test_a_teammates_forgetting_takes_nothing_of_mine_that_has_the_same_words(machines):
    me, mate = machines("me@example.com", "mate@example.com")
    me.json("remember", "Always run the migrations first.")
    mate.json("remember", "Run the migrations")
    mate.json("sync"), me.json("sync")
    me.json("consolidate")
    (me.root / "skills/release").mkdir(parents=True)
    (me.root / "skills/release/SKILL.md").write_text("Run the migrations")
    mate.json("forget", cite("Run the migrations"))
    mate.json("sync"), me.json("sync")
    assert (me.json("review")[0]["type"], "skills/release/SKILL.md" in me.outputs()) == ("skill", True)
    add(me, "Run the migrations", source="user", at=5)
    assert me.held() == {"Always run the migrations first.", "Run the migrations"}


def test_user_wide_memory_that_was_imported_does_not_go_to_the_projects_remote(world, machines):
    [me] = machines("me@example.com")
    (world.home / ".gemini").mkdir()
    (world.home / ".gemini/GEMINI.md").write_text("## Gemini Added Memories\n- I like tea.\n")
    assert (me.json("import", "--from", "gemini")["new_facts"], me.json("sync")["sent"]) == (1, 0)


@pytest.mark.parametrize(("default", "of_remote"), [("sha256", "sha1"), ("sha1", "sha256"), ("sha256",) * 2])
def test_the_clone_takes_the_hash_of_the_remote(world, remote, machines, default, of_remote):
    shutil.rmtree(remote)
    git(world.folder, "init", "--bare", f"--object-format={of_remote}", remote)
    os.environ["GIT_DEFAULT_HASH"] = default
    [first] = machines("me@example.com")
    first.json("remember", "A rule.")
    first.json("sync")
    second = Machine(world.folder / "second", "me@example.com", "git@example.com:acme/shop.git")
    second.json("sync", remote)
    assert second.held() == {"A rule."}


def test_a_clone_that_was_made_with_the_wrong_hash_mends_itself(remote, machines):
    [machine] = machines("me@example.com")
    [clone] = machine.data.glob("sync/*.git")
    shutil.rmtree(clone)
    git(clone.parent, "init", "--bare", "--object-format=sha256", clone)
    machine.json("remember", "A rule.")
    assert machine.json("sync")["sent"] == 1


def test_a_push_that_is_refused_for_good_says_so_and_is_sent_once_it_is_allowed(remote, machines):
    [machine] = machines("me@example.com")
    git(remote, "config", "receive.hideRefs", "refs/heads/afterword")
    machine.json("remember", "A rule.")
    assert "the remote refuses this, and will until" in machine.afterword("sync").err
    git(remote, "config", "--unset", "receive.hideRefs")
    assert machine.json("sync")["sent"] == 1


def test_requests_never_leave_and_private_facts_only_when_asked(machines, remote):
    here, there = machines("me@example.com", "me@example.com")
    rule, mine = "Run `make lint` before a commit.", "My editor is on the second disk."
    learn(here, "preference", rule, when="command:make lint")
    learn(here, "reference", mine, private=True)
    add(here, "Open drafts.", source="user", kind="ask")
    add(here, "Squash commits.", source="user", kind="habit")
    assert here.json("sync", "--dry-run")["leaving"] == [rule]
    here.json("sync")
    there.json("sync")
    assert there.held() == {rule}
    assert here.json("sync", "--private", "--dry-run")["leaving"] == [mine]
    here.json("sync", "--private")
    there.json("sync")
    assert there.held() == {rule, mine}
    assert (there.facts()[rule]["applies_when"], there.facts()[mine]["private"]) == (
        "command:make lint",
        True,
    )
    here.json("forget", fact_id(mine))
    here.json("sync")
    there.json("sync")
    assert there.held() == {rule}


def test_private_holds_for_one_sync_and_not_for_the_next_remote(world, machines):
    here, there = machines("me@example.com", "me@example.com")
    mine = "My editor is on the second disk."
    learn(here, "reference", mine, private=True)
    here.json("remember", "A rule.")
    here.json("sync", "--private")
    there.json("sync")
    for number, machine in enumerate((here, there)):
        team = world.folder / f"team{number}.git"
        git(world.folder, "init", "--bare", team)
        assert machine.json("sync", team)["leaving"] == ["A rule."]
        assert "A rule." in everything_on(team) and mine not in everything_on(team)
        assert machine.json("sync", "--private")["leaving"] == [mine]
        assert mine in everything_on(team)


def test_new_words_and_retirements_travel_but_not_those_of_a_private_fact(machines, remote):
    one, other = machines("me@example.com", "me@example.com")
    old, gone, secret = "Use tabs.", "Deploy on Fridays.", "Kim is slow to review."
    one.json("remember", old, "--when", "path:*.go")
    one.json("remember", gone)
    one.json("remember", secret, "--private")
    one.json("sync")
    other.json("sync")
    one.json("edit", fact_id(gone), "--retire")
    one.json("edit", fact_id(old), "--text", "Indent with tabs.")
    one.json("edit", fact_id(secret), "--text", "Kim is very slow to review.")
    one.json("sync")
    other.json("sync")
    assert other.held() == {"Indent with tabs."}
    assert other.facts()["Indent with tabs."]["applies_when"] == "path:*.go"
    assert "slow to review" not in everything_on(remote)
