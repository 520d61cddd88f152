"""The schema, as numbered steps: one folder of SQL files each. A released step never changes."""

from pathlib import Path

SCHEMA_VERSION = 3
_STEPS = Path(__file__).parent / "schema"


def script(since: int, until: int = SCHEMA_VERSION) -> str:
    """The SQL that takes a database from one version to another. A step's files run in order of name."""
    steps = (sorted((_STEPS / str(step)).glob("*.sql")) for step in range(since + 1, until + 1))
    return "".join(file.read_text(encoding="utf-8") for files in steps for file in files)
