"""`sync`: exchanging facts through a git remote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from orchestrator.memory import lookup
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import facts, sync
from orchestrator.store.facts import Fact
from orchestrator.store.sync import Remote
from orchestrator.sync import exchange, passwords


class Synced(TypedDict):
    remote: str
    branch: str
    sent: int
    received: int
    for_review: int
    retired: int
    forgotten: int
    taken_back: int  # Facts that were shared, and have become private.
    skipped: dict[str, int]  # The records that were not taken, by reason.
    leaving: list[str]


@dataclass(frozen=True)
class SyncPlan:
    """A sync that has not touched the remote yet."""

    memory: ProjectMemory
    remote: Remote
    dry_run: bool
    leaving: list[Fact] | None  # What to show first, if anything.

    @classmethod
    def of(
        cls,
        memory: ProjectMemory,
        address: str | None,
        name: str | None,
        *,
        dry_run: bool,
        with_private: bool,
        can_ask: bool,
    ) -> "SyncPlan":
        remote = exchange.resolve(memory, address, name)
        is_routine = remote.format and not dry_run and not with_private
        if is_routine and not can_ask:
            return cls(memory, remote, dry_run, leaving=None)
        leaving = exchange.leaving(memory, remote, with_private=with_private)
        return cls(memory, remote, dry_run, None if is_routine and not leaving else leaving)

    @property
    def shown_url(self) -> str:
        return passwords.hidden_in(self.remote.url)

    def has_stored_a_password(self) -> bool:
        stored = sync.remote(self.memory.db, self.memory.project.id)
        return stored is not None and stored.url != passwords.without_password(stored.url)

    def staying(self) -> list[Fact]:
        """The private facts that this sync does not send."""
        sent = {fact.id for fact in self.leaving or ()}
        standing = facts.standing(self.memory.db, self.memory.project.id)
        return [fact for fact in standing if fact.private and not fact.is_request and fact.id not in sent]

    def holding(self, references: Sequence[str]) -> "SyncPlan":
        """Make these facts private, for good, and leave them out of this sync even if it sends such."""
        found = [each for reference in references for each in lookup.by_id(self.memory, reference)]
        with self.memory.db.transaction():
            for scope, fact in found:
                facts.set_private(scope.db, scope.project.id, fact.id, private=True)
        held = {fact.id for _, fact in found}
        return replace(self, leaving=self.leaving and [fact for fact in self.leaving if fact.id not in held])

    def carry_out(self, timeout: float) -> Synced:
        private_ids = {fact.id for fact in self.leaving or () if fact.private}
        result = (
            exchange.Exchanged()
            if self.dry_run
            else exchange.exchange(self.memory, self.remote, timeout, private_ids)
        )
        return Synced(
            remote=self.shown_url,
            branch=self.remote.branch,
            sent=result.counts["sent"],
            received=result.counts["received"],
            for_review=result.counts["for_review"],
            retired=result.counts["retired"],
            forgotten=result.counts["forgotten"],
            taken_back=result.counts["taken_back"],
            skipped=result.skipped,
            leaving=[fact.text for fact in self.leaving or ()],
        )
