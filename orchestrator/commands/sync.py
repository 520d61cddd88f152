"""`sync`: exchanging facts through a git remote."""

from dataclasses import dataclass
from typing import TypedDict

from orchestrator.memory.root import ProjectMemory
from orchestrator.store.sync import Remote
from orchestrator.sync import exchange
from orchestrator.text.redaction import redact


class Synced(TypedDict):
    remote: str
    branch: str
    sent: int
    received: int
    for_review: int
    retired: int
    forgotten: int
    skipped: dict[str, int]  # The records that were not taken, by reason.
    leaving: list[str]


@dataclass(frozen=True)
class SyncPlan:
    """A sync that has not touched the remote yet."""

    memory: ProjectMemory
    remote: Remote
    dry_run: bool
    with_private: bool
    leaving: list[str] | None  # What to show first: in a dry run, a first sync, or one with private facts.

    @classmethod
    def of(
        cls,
        memory: ProjectMemory,
        address: str | None,
        name: str | None,
        *,
        dry_run: bool,
        with_private: bool,
    ) -> "SyncPlan":
        remote = exchange.resolve(memory, address, name)
        if remote.format and not dry_run and not with_private:
            return cls(memory, remote, dry_run, with_private, leaving=None)
        leaving = exchange.leaving(memory, remote, with_private=with_private)
        return cls(memory, remote, dry_run, with_private, [fact.text for fact in leaving])

    @property
    def shown_url(self) -> str:
        return redact(self.remote.url)

    def carry_out(self, timeout: float) -> Synced:
        result = (
            exchange.Exchanged()
            if self.dry_run
            else exchange.exchange(self.memory, self.remote, timeout, with_private=self.with_private)
        )
        return Synced(
            remote=self.shown_url,
            branch=self.remote.branch,
            sent=result.counts["sent"],
            received=result.counts["received"],
            for_review=result.counts["for_review"],
            retired=result.counts["retired"],
            forgotten=result.counts["forgotten"],
            skipped=result.skipped,
            leaving=self.leaving or [],
        )
