"""Every link into the manual leads somewhere, from a page or from the source, and every page is linked."""

import re

import pytest
from markdown_it import MarkdownIt

from tests.support.world import REPOSITORY

MANUAL = sorted(REPOSITORY.glob("docs/*.md"))
PAGES = [REPOSITORY / "README.md", REPOSITORY / "CONTRIBUTING.md", *MANUAL]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """The names that GitHub gives the headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (each.attrGet("href") or each.attrGet("src") for each in inline)
    return [target for target in targets if target and "://" not in target]


def leads_somewhere(link, origin):
    path, _, anchor = link.partition("#")
    target = origin.parent / path if path else origin
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not leads_somewhere(link, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_of_a_page_leads_to_a_file_and_a_heading(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "## A tool's `doctor`\n\n```sh\n# comment\n```\n\n[a](#a-tools-doctor) [b](page.md#comment)\n\n"
        "| x |\n|---|\n| [c](gone.md) ![d](gone.png) |\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.md", "gone.png"]


def test_each_page_that_the_source_names_is_there():
    folders = ("orchestrator", "config", "templates", "examples")
    files = (file for folder in folders for file in (REPOSITORY / folder).rglob("*"))
    texts = (
        file.read_text() for file in files if file.suffix in (".py", ".yaml", ".md", ".js", ".sh", ".html")
    )
    named = {link for text in texts for link in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", text)}
    assert named
    assert [link for link in sorted(named) if not leads_somewhere(link, REPOSITORY / "README.md")] == []


def test_the_readme_links_every_page():
    linked = {link.partition("#")[0] for link in links(REPOSITORY / "README.md")}
    assert {f"docs/{page.name}" for page in MANUAL} - linked == set()
