"""Matching a path against a glob, as `.gitignore` does, in time that no glob can blow up.

Brackets are plain characters, since frameworks name files `[id].tsx`.
"""

_MAX_ALTERNATIVES = 32


def matches(glob: str, path: str) -> bool:
    """Whether a path in the project, or a folder above it, fits the glob.

    `*` and `?` stay within a name, `**` spans folders, and `{a,b}` is either. A glob with no slash
    before its end fits at any depth. Any other starts at the project's root.
    """
    names = path.split("/")
    return any(_fits(_parts(each), names) for each in _alternatives(glob))


def is_selective(glob: str) -> bool:
    """Whether a glob spells out part of a name in the project, and so cannot fit everything."""
    return all(
        any(map(str.isalnum, each)) and not each.startswith("~") and ".." not in each.split("/")
        for each in _alternatives(glob)
    )


def _alternatives(glob: str) -> list[str]:
    done: list[str] = []
    open_ = [glob]
    while open_ and len(done) < _MAX_ALTERNATIVES:
        each = open_.pop()
        start, closed, rest = each.partition("}")
        before, opened, choices = start.rpartition("{")
        if opened and closed:
            open_ += [before + choice + rest for choice in choices.split(",")]
        else:
            done.append(each)
    return done


def _parts(glob: str) -> list[str]:
    parts = [part for part in glob.split("/") if part not in ("", ".")]
    return [*parts, "**"] if "/" in glob.rstrip("/") else ["**", *parts, "**"]


def _fits(parts: list[str], names: list[str]) -> bool:
    reached = {0}  # How many names the parts so far can have taken.
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _name_fits(part, names[at])}
        if not reached:
            return False
    return len(names) in reached


def _name_fits(part: str, name: str) -> bool:
    first, *others = part.split("*")
    if not others:
        return len(name) == len(first) and _stands_at(first, name, 0)
    start, end = len(first), len(name) - len(last := others.pop())
    if end < start or not _stands_at(first, name, 0) or not _stands_at(last, name, end):
        return False
    for piece in others:  # The earliest place leaves most room for the rest, so nothing is tried twice.
        places = (at for at in range(start, end - len(piece) + 1) if _stands_at(piece, name, at))
        if (found := next(places, None)) is None:
            return False
        start = found + len(piece)
    return True


def _stands_at(piece: str, name: str, at: int) -> bool:
    if "?" not in piece:
        return name.startswith(piece, at)
    return all(wanted in ("?", found) for wanted, found in zip(piece, name[at:], strict=False))
