"""A password that was typed into a remote's address. It is stored, but is never shown or backed up."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.store import sync
from orchestrator.store.database import Database
from orchestrator.text.redaction import redact


def without_password(url: str) -> str:
    """A token may also stand in the place of the user, or in the query."""
    return re.sub(r"^(https?://)(?:[^/]*@)?([^?]*).*", r"\1\2", url)


def hidden_in(text: str) -> str:
    """An address, or a message of git's, as it may be shown."""
    return redact(re.sub(r"https?://\S+", lambda url: without_password(url[0]), text))


@contextmanager
def left_out(db: Database) -> Iterator[None]:
    """Have the database hold no password for a moment that no other connection sees."""
    with db.transaction():
        urls = sync.urls(db)
        sync.set_urls(db, {id_: without_password(url) for id_, url in urls.items()})
        yield
        sync.set_urls(db, urls)


def carry_over(present: Database, restored: Database) -> None:
    """Give a backup's remotes the passwords that this machine has for them."""
    theirs, ours = sync.urls(restored), sync.urls(present)
    sync.set_urls(
        restored, {id_: url for id_, url in ours.items() if without_password(url) == theirs.get(id_)}
    )
