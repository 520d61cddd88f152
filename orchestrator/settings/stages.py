"""The two stages. Apart from the schema, which is too slow to import for `status`."""

from typing import Literal

Stage = Literal["extract", "consolidate"]
