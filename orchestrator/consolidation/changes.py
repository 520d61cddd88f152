"""Applying what an agent wrote to a page that it was not asked to write out whole."""

from orchestrator.memory.pages import Entry, Page, Section


def with_changes(page: Page, changes: Page) -> Page:
    """The page with the items of `changes` under their headings. An entry replaces those of its facts."""
    cited = {id_ for entry in changes.entries() for id_ in entry.ids}
    repeated = {item for item in changes.items() if not isinstance(item, Entry)}
    result = Page(front_matter=page.front_matter)
    for section in page.sections:
        kept = [
            item
            for item in section.items
            if (cited.isdisjoint(item.ids) if isinstance(item, Entry) else item not in repeated)
        ]
        result.sections.append(Section(section.title, section.level, kept))
    by_title = {section.title.casefold(): section for section in reversed(result.sections)}
    for section in changes.sections:
        if (title := section.title.casefold()) not in by_title:
            by_title[title] = Section(section.title, section.level)
            result.sections.insert(len(result.sections) if title else 0, by_title[title])
        by_title[title].items += section.items
    return result
