"""Per-prompt recall: the few facts that clearly match a prompt.

The one place where a hook opens the database.
"""

from __future__ import annotations

from _sqlite3 import connect  # The sqlite3 package adds only converters, and takes a fifth of a hook's time.

from orchestrator.hook.lines import group_of, line_of
from orchestrator.text import terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from orchestrator.hook.snapshot_shape import Line

MAX_MATCHES = 3
_MAX_CANDIDATES = 10  # Some may name a path that is gone, or stand in the host's own files.
_MAX_TERMS = 24
_TOO_COMMON = 200  # A word in more of a project's facts than this points at none of them.
_MAX_PROMPT_CHARACTERS = 4000
_WITH_WORD = (
    "SELECT seq, id, applies_when FROM fact_index CROSS JOIN facts ON seq = fact_index.rowid"
    " WHERE fact_index MATCH ? AND project_id IN (?, 'global') AND trusted AND state != 'retired'"
    " AND kind != 'ask' LIMIT ?"
)
_FACT = "SELECT project_id, id, text, kind, source, protected, pinned, paths, native FROM facts WHERE seq = ?"


def matches(database: str, project_id: str, prompt: str, held: set[str]) -> list[Line]:
    """The facts that match a prompt and whose ids are not held, best first.

    A fact needs two distinctive words of the prompt, or one that looks like an identifier or is its topic.
    """
    prompt = prompt[:_MAX_PROMPT_CHARACTERS]
    words = sorted(
        (word for word in terms.without_stopwords(terms.asked(prompt)) if not word.isdigit()),
        key=len,
        reverse=True,
    )
    identifiers = {word.casefold() for word in terms.words(prompt) if _is_identifier(word)}
    if not words:
        return []
    quoted = database.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
    db = connect(f"file:{quoted}?mode=ro", uri=True, timeout=0)
    try:
        hits: dict[int, list[float]] = {}
        for word in words[:_MAX_TERMS]:
            rows = db.execute(_WITH_WORD, (f'"{word}"', project_id, _TOO_COMMON + 1)).fetchall()
            if len(rows) > _TOO_COMMON:
                continue
            for seq, id_, when in rows:
                if id_ in held:
                    continue
                hits.setdefault(seq, []).append(1 / len(rows))
                if word in identifiers or _is_topic(word, when):  # It counts as two words.
                    hits[seq].append(1 / len(rows))
        # Pairs of characters overlap, so one word of such a script gives several.
        needed = 2 if prompt.isascii() or not any(len(word) == 2 and word > "\u0e00" for word in words) else 3
        best = sorted(
            (seq for seq in hits if len(hits[seq]) >= needed),
            key=lambda seq: (-len(hits[seq]), -sum(hits[seq])),
        )
        found = [row for seq in best[:_MAX_CANDIDATES] for row in db.execute(_FACT, (seq,))]
    finally:
        db.close()
    return [
        line_of(text, [id_], group_of(kind, source, protected, pinned, scope == "global"), paths, native)
        for scope, id_, text, kind, source, protected, pinned, paths, native in found
    ]


def _is_identifier(word: str) -> bool:
    """Whether it is like `ENOENT` or `useEffect`."""
    if not (word.isascii() and word.isalpha()):
        return False
    if word.isupper():
        return len(word) >= 6
    hump = next((at for at in range(1, len(word)) if word[at].isupper()), 0)
    return 2 <= hump <= len(word) - 3


def _is_topic(word: str, when: str | None) -> bool:
    return bool(when) and str(when).casefold().removesuffix("s") == f"topic:{word.removesuffix('s')}"
