"""What waits for the user's verdict: untrusted, disputed and proposed global facts, conflicts and skills."""

from dataclasses import dataclass, replace
from typing import Literal, TypedDict, cast

from orchestrator.errors import UsageError
from orchestrator.memory import conflicts, control, explaining, lookup, objections, skills
from orchestrator.memory.conflicts import Pair
from orchestrator.memory.root import ProjectMemory
from orchestrator.memory.skills import Skill
from orchestrator.store import events, facts, jobs, projects, reviews, sync
from orchestrator.store.facts import Fact, Retirement
from orchestrator.store.revisions import Files
from orchestrator.text.plain import shorten

FactType = Literal["untrusted", "teammate", "global", "objection"]
ItemType = FactType | Literal["conflict", "skill"]


@dataclass(frozen=True)
class Item:
    id: str
    type: ItemType
    text: str
    subject: Fact | Pair | Skill
    home: ProjectMemory | None = None  # Set if it belongs to another project.


class _Elsewhere(TypedDict, total=False):
    project: str  # Where it was said, if that was another project.


class FactInReview(explaining.Explanation, _Elsewhere):
    type: FactType
    close: list[lookup.Hit]  # Looked for only when it is shown or approved.
    conflicts_with: list[dict[str, str]]  # For a teammate's fact: the id and text of each.
    replaced: list[lookup.Hit]


class ConflictInReview(TypedDict):
    id: str
    type: Literal["conflict"]
    text: str
    older: explaining.Explanation
    newer: explaining.Explanation
    replaced: list[lookup.Hit]


class SkillInReview(TypedDict):
    id: str
    type: Literal["skill"]
    text: str
    files: Files


ItemReport = FactInReview | ConflictInReview | SkillInReview  # An item, as `review --json` prints it.


def _why_it_waits(fact: Fact) -> FactType:
    if fact.trusted:
        return "global"
    return "teammate" if fact.source == "teammate" else "untrusted"


def queue(memory: ProjectMemory) -> list[Item]:
    waiting = facts.awaiting_review(memory.db, memory.project.id)
    by_fact = {fact.id: Item(fact.id, _why_it_waits(fact), fact.text, fact) for fact in waiting}
    # Whether a fact holds at all comes before whether it holds everywhere.
    by_fact |= {fact.id: Item(fact.id, "objection", fact.text, fact) for fact in objections.waiting(memory)}
    items = list(by_fact.values())
    items += [item for item in _proposed_elsewhere(memory) if item.id not in by_fact]
    items += [
        Item(pair.id, "conflict", f'"{pair.older.text}" and, newer, "{pair.newer.text}"', pair)
        for pair in conflicts.waiting(memory)
    ]
    drafts = [skill for skill in skills.of(memory, memory.head_files()) if skill.approved is None]
    return items + [Item(skill.digest, "skill", skill.name, skill) for skill in drafts]


def _proposed_elsewhere(memory: ProjectMemory) -> list[Item]:
    """The rules that the user said in other projects, for all of them."""
    if not (proposed := facts.said_for_all_projects(memory.db)):
        return []
    others = {each.id: each for each in projects.known(memory.db) if each.id != memory.project.id}
    by_fact = {
        fact.id: Item(fact.id, "global", fact.text, fact, replace(memory, project=others[project_id]))
        for project_id, fact in proposed
        if project_id in others
    }
    return list(by_fact.values())


def pick(memory: ProjectMemory, references: list[str]) -> list[Item]:
    """The items that the references name, or an error if any names none or several.

    A skill goes by its name, or by the id of the exact content that was listed.
    """
    items = queue(memory)
    decided = [
        Item(each.digest, "skill", each.name, each)
        for each in skills.of(memory, memory.head_files())
        if each.approved is not None
    ]
    picked = []
    for reference in references:
        wanted = reference.strip("[]").removeprefix("f:")
        found = [item for item in (*items, *decided) if item.type == "skill" and item.text == wanted]
        found = found or [
            item for item in (*items, *decided) if len(wanted) >= 4 and item.id.startswith(wanted)
        ]
        if len(found) != 1:
            listed = "".join(f"\n  {item.id}  {shorten(item.text, 100)}" for item in (found or items)[:10])
            raise UsageError(
                f"{reference!r} names {len(found) or 'no'} items in review. Nothing was changed.{listed}"
            )
        picked += found
    return picked


def details(memory: ProjectMemory, item: Item) -> ItemReport:
    if isinstance(item.subject, Skill):
        return SkillInReview(id=item.id, type="skill", text=item.text, files=item.subject.files)
    if isinstance(item.subject, Pair):
        older, newer = (explaining.explain(memory, fact) for fact in (item.subject.older, item.subject.newer))
        return ConflictInReview(
            id=item.id, type="conflict", text=item.text, older=older, newer=newer, replaced=[]
        )
    explained = explaining.explain(item.home or memory, item.subject)
    opposing = _opposing(memory, item.subject) if item.type == "teammate" else []
    place = _Elsewhere(project=item.home.project.root) if item.home else _Elsewhere()
    return {
        **explained,
        **place,
        "type": cast(FactType, item.type),
        "close": [],
        "conflicts_with": [{"id": mine.id, "text": mine.text} for mine in opposing],
        "replaced": [],
    }


def _opposing(memory: ProjectMemory, theirs: Fact) -> list[Fact]:
    from orchestrator.memory import teammates  # Its patterns are too slow to compile for `status`.

    return teammates.opposed_by(memory, theirs)


def decide(memory: ProjectMemory, item: Item, *, approved: bool) -> bool:
    """Give a verdict; on a conflict, either keeps both facts. False if the item has left meanwhile."""
    memory = item.home or memory
    db, project_id, subject = memory.db, memory.project.id, item.subject
    if isinstance(subject, Pair):
        return conflicts.settle(memory, subject, leaving=None)
    if isinstance(subject, Fact) and item.type == "objection":
        return objections.settle(memory, subject, upheld=approved)
    if isinstance(subject, Fact) and item.type == "global" and approved:
        shared = Fact(
            subject.id,
            subject.kind,
            subject.text,
            "user",
            subject.said_at,
            protected=True,
            private=subject.private,
            pinned=subject.pinned,
        )
        control.add_to_learned(memory.shared, shared)
    with db.transaction():
        if isinstance(subject, Skill):
            reviews.give(db, project_id, subject.digest, approved=approved)
        elif (fact := facts.get(db, project_id, subject.id)) is None or fact.state == "retired":
            return False
        elif item.type == "global":
            facts.close_proposal(db, fact.id)
        elif approved and memory.project.is_global:
            facts.save(db, project_id, replace(fact, trusted=True))
            control.apply_from_elsewhere(memory, [fact], {})
        elif approved:
            protected = fact.kind == "preference" and fact.source == "user"
            facts.save(db, project_id, replace(fact, trusted=True, protected=protected))
            jobs.mark_dirty(db, jobs.JobKey(project_id, "consolidate"))
        else:
            memory.commit(None, cause="review", author="user", retired={fact.id: Retirement("rejected")})
        events.add(
            db, project_id, "approved" if approved else "rejected", {"item": item.id, "type": item.type}
        )
    return True


def trust_author(memory: ProjectMemory, author: str, *, trusted: bool) -> list[Item]:
    """Trust or distrust an author. Trusting also approves and returns what of theirs has no conflict."""
    sync.trust(memory.db, memory.project.id, author.casefold(), trusted=trusted)
    if not trusted:
        return []
    theirs = [
        item
        for item in queue(memory)
        if item.type == "teammate"
        and isinstance(item.subject, Fact)
        and item.subject.author == author.casefold()
        and not _opposing(memory, item.subject)
    ]
    for item in theirs:
        decide(memory, item, approved=True)
    return theirs
