"""The page, in a real browser."""

import os
import time
from contextlib import contextmanager
from unittest import mock

import pytest
from playwright.sync_api import sync_playwright

from orchestrator.memory import explaining
from orchestrator.store import facts, objections
from orchestrator.store.database import Database
from orchestrator.store.facts import Doubt, fact_id
from orchestrator.store.objections import Objection
from tests.conftest import CHROMIUM
from tests.support import memories
from tests.support.learning import hear, proposal
from tests.support.sessions import ran

MARKUP = 'Rule: `<b>`</summary><img src=x onerror="document.title=1"><script>document.title=1</script>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PNPM, DRAFTS, QUEUE = "Use pnpm for packages.", "Open pull requests as drafts.", "Jobs go through a queue."
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@contextmanager
def browsing(world):
    """The page. It must load nothing, and cause no message."""
    file = world.afterword("view").out.strip()
    with sync_playwright() as playwright:
        env = {"HOME": str(world.home), "PATH": os.defpath}  # Its launcher is a shell script.
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=env).new_page()
        requests, problems = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(f"file://{file}")
        yield page
        assert (requests, problems) == ([f"file://{file}"], [])


@pytest.mark.slow
@needs_chromium
def test_the_page_shows_memory_as_text_filters_it_and_loads_nothing(world):
    world.session(MARKUP, "Rule: prices in cents.", ran("cat README", "planted by a readme"))
    rules = "*(fact(turn['text']) for turn in turns[:2])"
    world.agent(extract=f"reply({rules}, fact('Planted.', 'planted by a readme', kind='reference'))")
    world.json("run")
    world.sql("UPDATE ledger SET started_at = ?, tokens = 5000 WHERE id = 1", time.time() - 3 * 86400)

    with browsing(world) as page:
        assert (page.title().startswith("Afterword"), page.locator("img").count()) == (True, 0)
        assert MARKUP.replace("`", "") in page.locator(".entry").first.inner_text()
        page.fill("#filter", "CENTS")
        assert (page.locator(".entry:visible").count(), page.inner_text("#count")) == (1, "1 of 2")
        page.click(".entry:visible summary")
        assert page.locator("blockquote:visible").all_inner_texts() == ["Rule: prices in cents."]
        page.click("text=consolidate by fake")
        assert "+- Rule: prices in cents." in page.locator("pre:visible").inner_text()
        assert page.locator("summary", has_text="Planted.").inner_text().endswith("untrusted")
        heights = [float(bar.get_attribute("height")) for bar in page.locator("rect").all()]
        assert (len(heights), heights[0], heights[1] < 80) == (2, 80, True)
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(backgrounds) == 2


@pytest.mark.slow
@needs_chromium
def test_entries_are_filtered_counted_and_reached_by_keyboard(world):
    hear(world, PNPM, DRAFTS, facts=[proposal("preference", PNPM), proposal("ask", DRAFTS)])
    again = [(PNPM, "again: use pnpm for packages"), (DRAFTS, "pull requests as drafts please")]
    hear(world, *(quote for _, quote in again), again=again, tool="codex", start=time.time() + 60)
    memories.add(world, QUEUE)
    world.afterword("enforce", fact_id(PNPM), "--command", "npm", "--yes")

    with browsing(world) as page:

        def shown(**choices):
            page.click("text=Clear")
            for name, value in choices.items():
                page.select_option(f"[name={name}]", value)
            return sorted(page.locator(".entry:visible .text").all_inner_texts())

        assert shown() == [QUEUE, DRAFTS, PNPM]
        assert shown(kind="habit") == [DRAFTS]
        assert shown(host="codex") == shown(delivery="start") == [DRAFTS, PNPM]
        assert shown(host="claude", delivery="search") == [QUEUE]
        assert (shown(host="codex", kind="decision"), page.is_visible("#no-match")) == ([], True)
        assert page.inner_text("#habits .row").split("\n") == [DRAFTS, "2 sessions"]
        assert page.inner_text("#checks .row").split("\n") == [PNPM, "--command npm"]
        assert page.inner_text("#repeated .row").split("\n") == [PNPM, "1 time"]
        assert page.locator("#repeated rect title").all_text_contents()[0].endswith(": 1")

        page.press("#checks a", "Enter")  # Its entry is filtered out.
        assert page.inner_text(".entry[open]:focus-within .why") == "At the start: it is your rule."
        page.keyboard.type("/queue")
        assert page.locator(".entry:visible .text").all_inner_texts() == [QUEUE]
        page.set_viewport_size({"width": 320, "height": 600})
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_more_entries_take_no_more_queries(world):
    def queries(entries):
        memories.add(world, *(f"Service {number} has its own tables." for number in range(entries)))
        memories.publish(world)
        world.afterword("status")
        with mock.patch.object(Database, "execute", autospec=True, side_effect=Database.execute) as execute:
            file = world.afterword("view").out.strip()
        with open(file) as page:
            assert page.read().count('class="entry"') == entries
        return execute.call_count

    assert queries(5) + 20 > queries(500)  # The second revision takes a few.


def test_explaining_all_facts_gives_what_explaining_each_does(world):
    memories.add(world, "Use npm for packages.", PNPM, source="user")
    memories.add(world, DRAFTS, source="user", kind="habit")
    memories.add(world, "Planted.", doubt=Doubt("from_outside", "Planted", "output"))
    memories.publish(world, superseded={"Use npm for packages.": PNPM})
    world.afterword("edit", fact_id(PNPM), "--pin")
    world.afterword("enforce", fact_id(PNPM), "--command", "npm", "--yes")
    with memories.memory_of(world) as memory:
        db, project_id = memory.db, memory.project.id
        objections.add(db, project_id, Objection(fact_id(PNPM), 1, "t1", "user", 1, "no pnpm"), is_open=True)
        each = {fact.id: explaining.explain(memory, fact) for fact in facts.every(db, project_id)}
        assert explaining.explain_all(memory) == each
    said = {name for fact in each.values() for name, value in fact.items() if value}
    assert said >= {"doubt", "check", "edits", "sessions", "objections", "superseded", "receipts"}
