"""Rewriting every past revision at the cost of a few.

Revisions differ mostly in entries that the rewriting leaves alone. With each run of those replaced by one
stand-in entry, most revisions are the same few lines, which are rewritten once.
"""

from array import array
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import compress, count, pairwise

from orchestrator.memory.book import LEARNED, SUMMARY, is_page, is_topic
from orchestrator.memory.pages import Entry, parse
from orchestrator.store.packed_revisions import PackedRevisions, TextIds
from orchestrator.store.revisions import Files
from orchestrator.text.terms import asked, indexed

Runs = dict[str, "array[int]"]  # The ids of the lines that each stand-in hides.


@dataclass(frozen=True)
class _Abridged:
    text: str
    runs: Runs
    terms: frozenset[str] = frozenset()


class AbridgedHistory:
    """Shows the lines that `is_affected`, and each heading with one of `terms` that no hidden entry has."""

    def __init__(self, packed: PackedRevisions, is_affected: Callable[[str], bool], terms: set[str]) -> None:
        self._packed = packed
        self._revisions = packed.every()
        paths = sorted({path for files in self._revisions.values() for path in files})
        self._path_numbers = {path: number for number, path in enumerate(paths)}
        spared = {id_: line for id_, line in packed.lines.items() if not is_affected(line)}
        self._entries = {id_: entry for id_, line in spared.items() if (entry := _as_entry(line))}
        self._headings = {  # With the blank line that comes before each.
            id_: terms.intersection(asked(line)) for id_, line in spared.items() if line[:1] in ("#", "")
        }
        labels = " ".join([*paths, *(line for line in packed.lines.values() if line.startswith("#"))])
        self._holders: dict[str, set[int]] = {term: set() for term in terms.intersection(asked(labels))}
        if self._holders:
            for id_, entry in self._entries.items():
                for term in self._holders.keys() & indexed(entry.text).split():
                    self._holders[term].add(id_)
        self._abridged = cache(self._abridge)
        self._shown = cache(self._find_shown)
        self._is_rendered = cache(_is_rendered)

    def rewrite(self, change: Callable[[Files, frozenset[str]], Files | None]) -> int:
        """Replace each revision by what `change` makes of it, if anything. Returns how many it replaced.

        `change` gets the abridged files, and those of the terms that are both in a heading or a path and
        in a hidden entry of the handbook or a topic.
        """
        changed = cache(lambda files, terms: change(dict(files), terms))
        replaced = 0
        for number, before in self._revisions.items():
            abridged = {path: self._abridged(path, text_id) for path, text_id in before.items()}
            files = changed(
                tuple((path, each.text) for path, each in abridged.items()),
                frozenset().union(*(each.terms for each in abridged.values())),
            )
            if files is not None:
                self._packed.change_files(number, before, self._stored(files, before, abridged))
                replaced += 1
        if replaced:
            self._packed.delete_unused()
        return replaced

    def _abridge(self, path: str, text_id: int) -> _Abridged:
        line_ids = self._packed.line_ids(text_id)
        holders = {} if path in (SUMMARY, LEARNED) else self._holders
        terms = frozenset(term for term, ids in holders.items() if not ids.isdisjoint(line_ids))
        parts, position = [], 0
        runs: Runs = {}
        for start, end in self._runs(line_ids, self._shown(terms)):
            stand_in = f"- {self._path_numbers[path]}/{len(runs)} [f:00000000]"
            runs[stand_in] = line_ids[start:end]
            parts += [*self._packed.texts(line_ids[position:start]), stand_in]
            position = end
        text = "\n".join([*parts, *self._packed.texts(line_ids[position:])])
        if not self._is_rendered(path, text):
            return _Abridged("\n".join(self._packed.texts(line_ids)), {})
        return _Abridged(text, runs, terms)

    def _find_shown(self, held: frozenset[str]) -> set[int]:
        """The lines that may not be hidden in a file whose entries have the `held` terms."""
        harmless = {id_ for id_, terms in self._headings.items() if terms <= held}
        return self._packed.lines.keys() - self._entries.keys() - harmless

    def _runs(self, line_ids: "array[int]", shown: set[int]) -> Iterator[tuple[int, int]]:
        """The spans of lines to hide. Each starts and ends with an entry, so no section seems empty."""
        positions = compress(count(), map(shown.__contains__, line_ids))  # This sees millions of lines.
        for before, end in pairwise([-1, *positions, len(line_ids)]):
            start = before + 1
            while start < end and line_ids[start] not in self._entries:
                start += 1
            while start < end and line_ids[end - 1] not in self._entries:
                end -= 1
            if start < end:
                yield start, end

    def _stored(self, files: Files, before: TextIds, abridged: Mapping[str, _Abridged]) -> TextIds:
        """Store the files that differ from the abridged ones, with the hidden entries put back."""
        runs: Runs = {}
        for each in abridged.values():
            runs.update(each.runs)
        kept = {path: before[path] for path in before if files.get(path) == abridged[path].text}
        return {path: kept.get(path) or self._packed.store_text(text, runs) for path, text in files.items()}


def _as_entry(line: str) -> Entry | None:
    """The entry, if the line is all of one that cites a fact, and opens no comment."""
    if not line.endswith("]") or "<!--" in line:
        return None
    entry = next(parse(f"{line}\n- ").entries(), None)
    return entry if entry and entry.ids and str(entry) == line else None


def _is_rendered(path: str, text: str) -> bool:
    """Whether it is a page in the canonical form. Elsewhere, what a line means depends on its neighbours."""
    return is_page(path) and str(parse(text, has_front_matter=is_topic(path))) == text
