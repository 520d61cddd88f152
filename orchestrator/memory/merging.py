"""Making one memory of two, so that a kill leaves the old state or the new one.

`merge` changes only the database, in one transaction. `finish` then follows on disk. Whoever opens the
database next repeats that if it was interrupted.
"""

from dataclasses import replace
from pathlib import Path

from orchestrator.files import remove
from orchestrator.hook.data_dir import DataDir
from orchestrator.identity import tenancy
from orchestrator.memory import forgetting, layout, replacing, rollouts, skills
from orchestrator.memory.book import Book, skill_name
from orchestrator.memory.pages import Comment, Entry
from orchestrator.memory.reconcile import changing
from orchestrator.memory.root import ProjectMemory
from orchestrator.project import Project
from orchestrator.store import (
    erasure,
    facts,
    habits,
    jobs,
    merges,
    places,
    project_rows,
    projects,
    safeguards,
)
from orchestrator.store.database import Database
from orchestrator.store.facts import SOURCES, Fact, Retirement


def merge(source: ProjectMemory, target: ProjectMemory, habit_sessions: int) -> int:
    """Give the target all that the source has, as one revision. Returns how many standing facts it gained.

    Take in the edits of both first, and call `finish` afterwards.
    """
    db, source_id, target_id = target.db, source.project.id, target.project.id
    with db.transaction():
        projects.register(db, target.project)
        had = projects.count_facts(db, target_id)
        book, theirs = Book(target.head_files()), Book(source.head_files())
        ours = {fact.id: fact for fact in facts.every(db, target_id)}
        arriving = facts.every(db, source_id)
        told = tenancy.told_revision(db, target.data_dir, target_id)
        for place in places.of_project(db, source_id):
            if not place.until:
                tenancy.withdraw_from_hooks(target.data_dir, place.path, told)
        project_rows.hand_over(db, source_id, target_id)

        joined = [_joined(ours[fact.id], fact) for fact in arriving if fact.id in ours]
        to_forget = [fact.id for fact in joined if fact.text and fact.retired_as == "forgotten"]
        changed = [fact for fact in joined if fact.state != ours[fact.id].state]
        changed += [fact for fact in arriving if fact.id not in ours and fact.state != "retired"]
        _take_in_pages(book, theirs, {fact.id: fact.text for fact in arriving})
        _take_in_skills(book, theirs)
        replacing.take_out(target, book, {fact.id for fact in joined if fact.state == "retired"})
        layout.tidy(book, Book(target.head_files()).titles(only_empty=True))
        layout.move_overflow(book, facts.live(db, target_id))
        target.commit(
            book.files() if changed or book.files() != target.head_files() else None,
            cause="merge",
            author="user",
            live=[fact.id for fact in changed if fact.state == "live"],
            pending=[fact.id for fact in changed if fact.state == "pending"],
            retired={
                fact.id: Retirement(fact.retired_as, fact.superseded_by)
                for fact in changed
                if fact.retired_as
            },
            event="merged",
            details={"from": source_id},
        )
        for fact in joined:
            facts.save(db, target_id, fact)
        habits.promote(db, target_id, (fact.id for fact in joined), habit_sessions)
        if facts.count(db, target_id, "pending"):
            jobs.mark_dirty(db, jobs.JobKey(target_id, "consolidate"))
        merges.add(db, source_id, target_id, to_forget)
        return max(0, projects.count_facts(db, target_id) - had)


def _joined(ours: Fact, theirs: Fact) -> Fact:
    """One fact that both memories have. The later decision on it holds."""
    standing = [fact for fact in (ours, theirs) if fact.state != "retired"]
    ended = [fact for fact in (ours, theirs) if fact.state == "retired"]
    if len(standing) == 2:
        best = max(standing, key=_weight)
        return replace(
            best,
            state="live" if "live" in (ours.state, theirs.state) else "pending",
            scope="reviewed" if "reviewed" in (ours.scope, theirs.scope) else best.scope,
            applies_when=best.applies_when or ours.applies_when or theirs.applies_when,
            learned_at=min(ours.learned_at, theirs.learned_at),
            used_at=max(ours.used_at, theirs.used_at),
            private=ours.private or theirs.private,
            pinned=ours.pinned or theirs.pinned,
        )
    end = max(ended, key=lambda fact: fact.retired_as == "forgotten")
    if standing and _outlasts(standing[0], end):
        return replace(standing[0], private=ours.private or theirs.private)
    # It keeps its words for now, since forgetting looks for them everywhere.
    worded = max(ours, theirs, key=lambda fact: bool(fact.text))
    return replace(end, text=worded.text, symptom=worded.symptom)


def _weight(fact: Fact) -> tuple[bool, bool, bool, int, float]:
    return fact.trusted, fact.protected, fact.kind != "ask", -SOURCES.index(fact.source), fact.said_at


def _outlasts(standing: Fact, ended: Fact) -> bool:
    is_later = standing.said_at > (ended.retired_at or 0)
    if not standing.trusted:
        return False
    if ended.retired_as in ("forgotten", "deleted", "rejected"):  # Only the user can undo what the user did.
        return is_later and standing.is_users
    if ended.retired_as in ("superseded", "contradicted"):
        return is_later or (standing.is_users and not ended.is_users)
    return True


def _take_in_pages(book: Book, theirs: Book, texts: dict[str, str]) -> None:
    """Add each entry and comment that the book lacks, where the other had it."""
    filed = book.filed_ids()
    their_filed_pages = {placed.path for placed in theirs.placed()}
    for path, page in theirs.pages.items():
        known = filed if path in their_filed_pages else book.ids_in(path)
        own = book.page(path)
        own.front_matter = own.front_matter or page.front_matter
        for section in page.sections:
            items = own.section(section.title).items
            for item in section.items:
                if (isinstance(item, Comment) and item not in items) or (
                    isinstance(item, Entry) and known.isdisjoint(item.ids)
                ):
                    items.append(item)
                elif isinstance(item, Entry):  # Its words may be those of a fact that the book has.
                    items += [
                        Entry(texts[id_], (id_,)) for id_ in item.ids if id_ not in known and texts.get(id_)
                    ]


def _take_in_skills(book: Book, theirs: Book) -> None:
    """One whose name is taken gets another, and so is a draft again."""
    names = {skill_name(path) for path in book.skills}
    clashing = {
        skill_name(path) for path, text in theirs.skills.items() if book.skills.get(path) != text
    } & names
    for path, text in theirs.skills.items():
        name = free = skill_name(path)
        while name in clashing and free in names:
            free = f"{free}-merged"
        book.skills[path.replace(f"skills/{name}/", f"skills/{free}/", 1)] = text


def finish(db: Database, data_dir: DataDir) -> None:
    """Do on disk what each merge has left to do. Every step can be repeated."""
    for each in merges.unfinished(db):
        root = projects.main_root(db, each.target_id)
        source = data_dir.memory_root(each.source_id)
        if root is not None:
            target = ProjectMemory(db, data_dir, Project(root, each.target_id))
            remove(target.root / rollouts.FOLDER)  # It is written again, with the sessions of both.
            with changing(target):
                if each.to_forget:
                    forgetting.erase(target, each.to_forget)
            skills.take_over_links(target, source)
        for leftover in (source, data_dir.clones / f"{each.source_id}.git", data_dir.views):
            remove(leftover)
        Path(data_dir.unreadable(each.source_id)).unlink(missing_ok=True)
        if each.to_forget:
            erasure.scrub(db)
        with db.transaction():
            merges.mark_finished(db, each.source_id)
            safeguards.save(db)
