"""Finding JSON in what a program printed."""

import json
import re
from itertools import islice
from typing import Any

_OBJECT_START = re.compile(r'\{\s*"')
_MAX_ATTEMPTS = 2000


def last_object(text: str, *keys: str) -> dict[str, Any] | None:
    """The last JSON object with all these keys, whatever prose or code fences surround it."""
    decoder = json.JSONDecoder(strict=False)
    found = None
    position = 0
    for start in islice(_OBJECT_START.finditer(text), _MAX_ATTEMPTS):
        if start.start() < position:
            continue
        try:
            value, position = decoder.raw_decode(text, start.start())
        except ValueError:
            continue
        except RecursionError:  # Each further attempt would go as deep, and newer Pythons go very deep.
            return None
        if all(key in value for key in keys):
            found = value
    return found
