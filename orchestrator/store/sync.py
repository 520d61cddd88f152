"""What has been exchanged with a project's remote."""

import json
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, replace
from typing import Literal

from orchestrator.store.database import Database

Status = Literal["fact", "retire", "forget"]


@dataclass(frozen=True)
class Remote:
    url: str
    branch: str
    tip: str | None = None  # The last commit whose records were taken in.
    version: int = -1  # projects.version when our own changes were last looked for.
    format: int = 0  # The record format that we knew when reading up to `tip`.


@dataclass(frozen=True)
class Standing:
    """The last word of one author on one fact."""

    author: str
    fact_id: str
    status: Status
    generation: int = 0
    clock: int = 0
    successor: str = ""
    is_shared: bool = False  # Whether the fact has ever been on the remote.
    is_unsent: bool = False
    is_private: bool = False  # Teammates drop the fact. The author's machines keep it, even on "retire".

    def taken_back(self) -> "Standing":
        """The next word on a fact that was shared, and has become private."""
        return replace(self, status="retire", clock=self.clock + 1, is_unsent=True, is_private=True)

    @property
    def rank(self) -> tuple[int, bool, int, bool, str]:
        """The highest wins on every machine.

        No wall clock has a say, and a forgetting beats all of its generation.
        """
        return self.generation, self.status == "forget", self.clock, self.status == "retire", self.successor


def remote(db: Database, project_id: str) -> Remote | None:
    row = db.row("SELECT url, branch, tip, version, format FROM remotes WHERE project_id = ?", project_id)
    return Remote(*row) if row else None


def save_remote(db: Database, project_id: str, saved: Remote) -> None:
    db.execute("INSERT OR REPLACE INTO remotes VALUES (?, ?, ?, ?, ?, ?)", project_id, *astuple(saved))


def urls(db: Database) -> dict[str, str]:
    """The address of each project's remote."""
    return dict(db.execute("SELECT project_id, url FROM remotes").fetchall())


def set_urls(db: Database, by_project: dict[str, str]) -> None:
    db.execute_many("UPDATE remotes SET url = ?2 WHERE project_id = ?1 AND url != ?2", by_project.items())


def _standings(db: Database, condition: str, *values: object) -> list[Standing]:
    return [
        Standing(*row[1:])
        for row in db.execute(f"SELECT * FROM standings WHERE project_id = ? AND {condition}", *values)
    ]


def standings_of(db: Database, project_id: str, author: str) -> dict[str, Standing]:
    return {each.fact_id: each for each in _standings(db, "author = ?", project_id, author)}


def standings_on(db: Database, project_id: str, fact_id: str) -> dict[str, Standing]:
    return {each.author: each for each in _standings(db, "fact_id = ?", project_id, fact_id)}


def unsent(db: Database, project_id: str, author: str, private_ids: Collection[str]) -> list[Standing]:
    """A retirement or a forgetting leaves only for a fact that did.

    A private fact has to be in `private_ids` even if it left before, since this may be another remote.
    """
    is_private = "(SELECT private FROM facts WHERE project_id = standings.project_id AND id = fact_id)"
    is_named = "fact_id IN (SELECT value FROM json_each(?))"
    may_leave = f"CASE status WHEN 'fact' THEN {is_named} OR NOT {is_private} ELSE is_shared END"
    condition = f"is_unsent AND author = ? AND {may_leave}"
    return _standings(db, condition, project_id, author, json.dumps([*private_ids]))


def save_standings(db: Database, project_id: str, standings: Iterable[Standing]) -> None:
    rows = ((project_id, *vars(each).values()) for each in standings)
    db.execute_many("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def send_all_again(db: Database, project_id: str, author: str) -> None:
    db.execute("UPDATE standings SET is_unsent = 1 WHERE project_id = ? AND author = ?", project_id, author)


def start_afresh(db: Database, project_id: str) -> None:
    """Mark everything as not yet shared, for another remote, which has seen none of it."""
    db.execute("UPDATE standings SET is_shared = 0 WHERE project_id = ?", project_id)


def trust(db: Database, project_id: str, author: str, *, trusted: bool) -> None:
    db.execute("DELETE FROM trusted_authors WHERE project_id = ? AND author = ?", project_id, author)
    if trusted:
        db.execute("INSERT INTO trusted_authors VALUES (?, ?)", project_id, author)


def trusted_authors(db: Database, project_id: str) -> set[str]:
    return {
        row[0] for row in db.execute("SELECT author FROM trusted_authors WHERE project_id = ?", project_id)
    }
