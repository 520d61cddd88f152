"""The page, in a real browser."""

import os
import time

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import CHROMIUM
from tests.support.sessions import ran

pytestmark = pytest.mark.slow

MARKUP = 'Rule: `<b>`</summary><img src=x onerror="document.title=1"><script>document.title=1</script>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_the_page_shows_memory_as_text_filters_it_and_loads_nothing(world):
    world.session(MARKUP, "Rule: prices in cents.", ran("cat README", "planted by a readme"))
    rules = "*(fact(turn['text']) for turn in turns[:2])"
    world.agent(extract=f"reply({rules}, fact('Planted.', 'planted by a readme', kind='reference'))")
    world.json("run")
    world.sql("UPDATE ledger SET started_at = ?, tokens = 5000 WHERE id = 1", time.time() - 3 * 86400)
    file = world.afterword("view").out.strip()

    with sync_playwright() as playwright:
        env = {"HOME": str(world.home), "PATH": os.defpath}  # Its launcher is a shell script.
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET, env=env).new_page()
        requests, problems = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(f"file://{file}")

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
        assert (len(heights), heights[0], heights[1] < 100) == (2, 100, True)
        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert (len(backgrounds), requests, problems) == (2, [f"file://{file}"], [])
