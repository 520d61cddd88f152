"""Per-prompt recall: the few facts that clearly match a prompt.

The one place where a hook opens the database.
"""

from __future__ import annotations

import re
from _sqlite3 import connect  # The sqlite3 package adds only converters, and takes a fifth of a hook's time.

from orchestrator.text import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.snapshot_shape import Line

MAX_MATCHES = 3
_MAX_TERMS = 24
_TOO_COMMON = 200  # A word in more of a project's facts than this points at none of them.
_MAX_PROMPT_CHARACTERS = 4000
_WITH_WORD = (
    "SELECT seq FROM fact_index CROSS JOIN facts ON seq = fact_index.rowid"
    " WHERE fact_index MATCH ? AND project_id IN (?, 'global') AND trusted AND state != 'retired'"
    " AND kind != 'ask' LIMIT ?"
)


def matches(database: str, project_id: str, prompt: str) -> list[Line]:
    """The facts that match a prompt, best first.

    A fact needs two distinctive words of the prompt, or one that looks like an identifier.
    """
    prompt = prompt[:_MAX_PROMPT_CHARACTERS]
    words = sorted(
        (word for word in terms.without_stopwords(terms.asked(prompt)) if not word.isdigit()),
        key=len,
        reverse=True,
    )
    identifiers = {
        word.casefold() for word in re.findall(r"\b(?:[A-Z]{6,}|[A-Za-z][a-z]+[A-Z][A-Za-z]{2,})\b", prompt)
    }
    if len(words) < 2 and not identifiers:
        return []
    quoted = database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    db = connect(f"file:{quoted}?mode=ro", uri=True, timeout=0)
    try:
        hits: dict[int, list[float]] = {}
        for word in words[:_MAX_TERMS]:
            rows = db.execute(_WITH_WORD, (f'"{word}"', project_id, _TOO_COMMON + 1)).fetchall()
            if len(rows) > _TOO_COMMON:
                continue
            for [seq] in rows:
                hits.setdefault(seq, []).append(1 / len(rows))
                if word in identifiers:  # It counts as two words.
                    hits[seq].append(1 / len(rows))
        # Pairs of characters overlap, so one word of such a script gives several.
        needed = 2 if prompt.isascii() or not any(len(word) == 2 and word > "\u0e00" for word in words) else 3
        best = sorted(
            (seq for seq in hits if len(hits[seq]) >= needed),
            key=lambda seq: (-len(hits[seq]), -sum(hits[seq])),
        )
        query = "SELECT id, text, paths, native FROM facts WHERE seq = ?"
        found = [row for seq in best for row in db.execute(query, (seq,))]
    finally:
        db.close()
    return [
        {"text": text, "ids": [id_], "paths": paths.split("\n") if paths else [], "native": native}
        for id_, text, paths, native in found
    ]
