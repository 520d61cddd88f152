"""`review`: listing what waits for the user's verdict, and giving it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from orchestrator.commands import install
from orchestrator.errors import UsageError
from orchestrator.hosts.edits import entries
from orchestrator.hosts.registry import WITH_HOOKS
from orchestrator.memory import conflicts, replacing, review, skills
from orchestrator.memory.conflicts import Pair
from orchestrator.memory.replacing import Replaced
from orchestrator.memory.review import Item, ItemReport
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.live import settings_in_force
from orchestrator.store import facts


def waiting(memory: ProjectMemory) -> list[ItemReport]:
    return [review.details(memory, item) for item in review.queue(memory)]


def pick(memory: ProjectMemory, references: list[str]) -> list[Item]:
    """The items that are named, each once."""
    return list({(item.id, item.type): item for item in review.pick(memory, references)}.values())


def show(memory: ProjectMemory, item: Item) -> ItemReport:
    """An item, and for a fact the entries that it might replace."""
    report = review.details(memory, item)
    if report["type"] != "skill" and report["type"] != "conflict" and item.type != "objection":
        report["close"] = replacing.close_entries(memory, item.text)
    return report


def one_by_one(memory: ProjectMemory) -> Iterator[Item]:
    """Each waiting item once. The queue is read anew each time, since a verdict can change it."""
    seen: set[tuple[str, str]] = set()
    while item := next((each for each in review.queue(memory) if (each.id, each.type) not in seen), None):
        seen.add((item.id, item.type))
        yield item


def reject(memory: ProjectMemory, item: Item) -> ItemReport:
    """Reject an item, and return it as it was before."""
    report = review.details(memory, item)
    review.decide(memory, item, approved=False)
    return report


def approve(memory: ProjectMemory, item: Item, replaces: Sequence[str] = ()) -> ItemReport:
    """Approve an item, and return it as it was before. The facts that `replaces` names leave for it."""
    report = review.details(memory, item)
    if report["type"] == "skill" or report["type"] == "objection":
        if replaces:
            raise UsageError(f"This {item.type} cannot replace an entry. Nothing was changed.")
        review.decide(memory, item, approved=True)
        return report
    replaced = replacing.find(memory, replaces, item.id)
    if isinstance(item.subject, Pair):
        replaced = _settle(memory, item.subject, replaced)
    elif review.decide(memory, item, approved=True):
        for scope, old in replaced.items():
            replacing.supersede(scope, old, item.id, "review")
    else:
        replaced = {}
    report["replaced"] = replacing.report(replaced)
    if report["type"] != "conflict":
        report["close"] = replacing.close_entries(memory, item.text)
    return report


def _settle(memory: ProjectMemory, pair: Pair, replaced: Replaced) -> Replaced:
    """Keep both facts, or the one that is not replaced. Returns what left."""
    named = {fact.id for old in replaced.values() for fact in old}
    if named not in (set(), {pair.older.id}, {pair.newer.id}):
        raise UsageError(
            f"For this conflict, --replaces takes either {pair.older.id} or {pair.newer.id}. "
            "Nothing was changed."
        )
    leaving = next((fact for fact in (pair.older, pair.newer) if fact.id in named), None)
    if not conflicts.settle(memory, pair, leaving):
        raise UsageError("That conflict has ended meanwhile. Nothing was changed.")
    return {memory: [leaving]} if leaving else {}


def link_skill(memory: ProjectMemory, item: Item) -> list[Path]:
    """Link an approved skill into each host, and return the links. Other items have none."""
    if not isinstance(item.subject, skills.Skill):
        return []
    settings = settings_in_force(memory.data_dir)[0].general
    # Where another host keeps skills is not known.
    shipped = [host for host in install.detect(settings) if host in WITH_HOOKS]
    folders = [entries.host_folder(settings.agents[host]) / "skills" for host in shipped]
    return skills.link(memory, item.subject, folders)


def trust(memory: ProjectMemory, authors: list[str], *, trusted: bool) -> list[ItemReport]:
    """Trust or distrust authors. Returns the waiting facts that this approved."""
    approved = [item for author in authors for item in review.trust_author(memory, author, trusted=trusted)]
    return [review.details(memory, item) for item in approved]


def never_heard_from(memory: ProjectMemory, authors: list[str]) -> list[str]:
    """Those of the authors who have no fact here. Such an address may be mistyped."""
    heard = {fact.author for fact in facts.every(memory.db, memory.project.id)}
    return [author for author in authors if author.casefold() not in heard]
