"""Deciding, fact by fact, between what this machine has done and what the remote says."""

import time
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from orchestrator.memory import control, forgetting, teammates
from orchestrator.memory.root import ProjectMemory
from orchestrator.memory.traits import trigger_of
from orchestrator.store import claims, erasure, facts, sync
from orchestrator.store.facts import Claim, Fact, RetiredAs, Retirement
from orchestrator.store.sync import Standing, Status
from orchestrator.sync.records import SyncRecord
from orchestrator.text.plain import digest, one_line
from orchestrator.text.redaction import redact


def _status(fact: Fact) -> Status:
    if fact.retired_as == "forgotten":
        return "forget"
    return "retire" if fact.state == "retired" else "fact"


def own_changes(memory: ProjectMemory, me: str, private_ids: Collection[str] = ()) -> list[Standing]:
    """What has changed since our last word. Of the private facts, only those in `private_ids` leave.

    Untrusted facts, asks and habits never do, and neither do a teammate's facts under our name.
    """
    standings = sync.standings_of(memory.db, memory.project.id, me)
    changes = []
    for fact in facts.every(memory.db, memory.project.id):
        last, status = standings.get(fact.id), _status(fact)
        is_user_wide = fact.source == "imported" and fact.scope != "project"
        if not fact.trusted or fact.is_teammates or is_user_wide or (status == "fact" and fact.is_request):
            continue
        # A fact that is retired here is retired on our other machines too, private or not.
        is_private = status == "fact" and bool(fact.private)
        if last and (last.status, last.is_private) == (status, is_private):
            continue
        if is_private and fact.id not in private_ids:
            if last and last.status == "fact":
                changes.append(last.taken_back())
            continue
        change = last or Standing(me, fact.id, status)
        if last and last.status == "forget" and last.is_shared:  # It was taught anew.
            change = replace(change, generation=last.generation + 1)
        change = replace(change, status=status, successor=fact.superseded_by or "", is_private=is_private)
        changes.append(replace(change, clock=change.clock + 1, is_unsent=True))
    return changes


class Merge:
    """Takes the remote's records into memory. Use it inside `changing`."""

    def __init__(self, memory: ProjectMemory, me: str) -> None:
        self._memory, self._me = memory, me
        self._db, self._project_id = memory.db, memory.project.id
        self._trusted = sync.trusted_authors(self._db, self._project_id)
        self._retired: dict[str, Retirement] = {}
        self._arrived: list[Fact] = []
        self.to_forget: set[str] = set()
        self.withdrawn: set[str] = set()
        self.counts: Counter[str] = Counter()

    def take(self, records: list[SyncRecord]) -> None:
        grouped: dict[tuple[str, str], list[SyncRecord]] = defaultdict(list)
        for record in records:
            grouped[record.author.casefold(), record.id].append(record)
        for (author, id_), group in sorted(grouped.items(), key=lambda item: item[0][0] != self._me):
            latest = max(group, key=lambda record: record.standing.rank)
            last = sync.standings_on(self._db, self._project_id, id_).get(author)
            # A forgetting that never left this machine beats whatever others said before it.
            if last and last.status == "forget" and not last.is_shared:
                last = replace(last, generation=max(last.generation, latest.generation))
            if last and last.rank >= latest.standing.rank:
                is_unsent = last.is_unsent and last.rank > latest.standing.rank
                sync.save_standings(
                    self._db, self._project_id, [replace(last, is_shared=True, is_unsent=is_unsent)]
                )
                continue
            sync.save_standings(self._db, self._project_id, [latest.standing])
            if author == self._me:
                if not (latest.private and latest.type == "retire"):
                    self._take_own(latest, next((record for record in group if record.type == "fact"), None))
                self._follow_privacy(latest, last)
            else:
                self._take_teammates(latest)
        control.apply_from_elsewhere(self._memory, self._arrived, self._retired)
        # In the same transaction: a fact left standing would pass for one that the user taught anew.
        if self.to_forget:
            forgetting.erase(self._memory, self.to_forget)
        if self.withdrawn:  # A teammate chooses their words, so nothing of ours goes for holding the same.
            forgetting.erase(self._memory, self.withdrawn, by_words=False)
            retired = dict.fromkeys(self.withdrawn, Retirement("withdrawn"))
            self._memory.commit(None, cause="sync", author="sync", retired=retired)

    def _fact(self, record: SyncRecord) -> Fact:
        return Fact(
            record.id,
            record.kind,
            redact(record.text),
            record.source,
            min(record.time, time.time()),
            protected=record.protected and record.source == "user",
            author=one_line(record.author).casefold(),
            machine=one_line(record.machine),
            applies_when=str(trigger) if (trigger := trigger_of(record.when)) else None,
            private=record.private,
        )

    def _add(self, fact: Fact) -> None:
        claims.record(self._db, self._project_id, Claim(fact, digest(f"{fact.author} {fact.machine}")))
        stored = facts.get(self._db, self._project_id, fact.id)
        # The remote has decided, whatever our own rules of revival say.
        if stored and stored.state == "retired":
            facts.save(self._db, self._project_id, fact)
        self.counts["received" if fact.trusted else "for_review"] += 1
        if fact.trusted:
            self._arrived.append(fact)

    def _take_own(self, latest: SyncRecord, worded: SyncRecord | None) -> None:
        known = facts.get(self._db, self._project_id, latest.id)
        if latest.type == "fact":
            if (
                not known
                or _status(known) != "fact"
                or not known.trusted
                or known.is_teammates
                or known.is_request
            ):
                self._add(self._fact(latest))
                facts.claim_as(self._db, self._project_id, self._fact(latest))
        elif latest.type == "forget":
            self._forget(latest, known)
        elif known is None or not known.text:
            fact = self._fact(worded or latest)
            facts.save(
                self._db,
                self._project_id,
                replace(fact, state="retired", retired_as="deleted", retired_at=latest.time),
            )
        elif known.state != "retired" and not known.is_teammates:
            self._retire(latest, "superseded" if latest.successor else "deleted")

    def _follow_privacy(self, latest: SyncRecord, before: Standing | None) -> None:
        """A fact that is private on one of our machines is so on all, until one of them shares it again."""
        known = facts.get(self._db, self._project_id, latest.id)
        if not known or bool(known.private) == latest.private:
            return
        was_known_as_private = before and before.is_private and not before.is_unsent
        if latest.private or (latest.type == "fact" and was_known_as_private):
            facts.set_private(self._db, self._project_id, known.id, private=latest.private)
        elif latest.type == "fact":
            sync.save_standings(self._db, self._project_id, [latest.standing.taken_back()])

    def _take_teammates(self, latest: SyncRecord) -> None:
        """Take in a teammate's record. It can only add to the review queue or withdraw their own fact."""
        known = facts.get(self._db, self._project_id, latest.id)
        author = latest.author.casefold()
        if latest.type == "fact" and not latest.private:
            if known is None or known.retired_as == "withdrawn":
                fact = replace(self._fact(latest), source="teammate", protected=False)
                is_trusted = author in self._trusted and not teammates.opposed_by(self._memory, fact)
                self._add(replace(fact, trusted=is_trusted))
        elif known and known.is_teammates and known.author == author and known.text:
            if latest.type == "forget" or latest.private:
                self.withdrawn.add(known.id)
                self.counts["forgotten"] += 1
            elif known.state != "retired":
                self._retire(latest, "withdrawn")

    def _retire(self, record: SyncRecord, how: RetiredAs) -> None:
        self._retired[record.id] = Retirement(how, record.successor or None)
        self.counts["retired"] += 1

    def _forget(self, record: SyncRecord, known: Fact | None) -> None:
        if known is None:  # A marker, so that this machine's own transcripts do not teach it again.
            facts.save(self._db, self._project_id, replace(self._fact(record), text=""))
            erasure.blank_fact(self._db, self._project_id, record.id)
        elif known.text:
            self.to_forget.add(record.id)
            self.counts["forgotten"] += 1
