"""`review`: listing what waits for the user's verdict, and giving it."""

from collections.abc import Iterator
from pathlib import Path

from orchestrator.commands import install
from orchestrator.hosts.edits import entries
from orchestrator.memory import review, skills
from orchestrator.memory.review import Item, ItemReport
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.live import settings_in_force


def choose(memory: ProjectMemory, references: list[str] | None) -> list[tuple[Item, ItemReport]]:
    """The items that are named, or with None all that wait, as they are before any verdict."""
    items = review.queue(memory) if references is None else review.pick(memory, references)
    return [(item, review.details(memory, item)) for item in items]


def one_by_one(memory: ProjectMemory) -> Iterator[tuple[Item, ItemReport]]:
    """Each waiting item once. The queue is read anew each time, since a verdict can change it."""
    seen: set[tuple[str, str]] = set()
    while item := next((each for each in review.queue(memory) if (each.id, each.type) not in seen), None):
        seen.add((item.id, item.type))
        yield item, review.details(memory, item)


def decide(memory: ProjectMemory, item: Item, *, approved: bool, link: bool) -> list[Path]:
    """Give a verdict. With `link`, link an approved skill into each host, and return those links."""
    review.decide(memory, item, approved=approved)
    if not (approved and link and isinstance(item.subject, skills.Skill)):
        return []
    settings = settings_in_force(memory.data_dir)[0].general
    folders = [
        entries.settings_file(settings.agents[host]).with_name("skills") for host in install.detect(settings)
    ]
    return skills.link(memory, item.subject, folders)


def trust(memory: ProjectMemory, authors: list[str], *, trusted: bool) -> list[ItemReport]:
    """Trust or distrust authors. Returns the waiting facts that this approved."""
    approved = [item for author in authors for item in review.trust_author(memory, author, trusted=trusted)]
    return [review.details(memory, item) for item in approved]
