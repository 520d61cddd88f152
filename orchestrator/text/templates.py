"""Rendering the prompts and pages in templates/."""

import json
from functools import cache
from typing import TYPE_CHECKING

from orchestrator.shipped import SHIPPED

if TYPE_CHECKING:
    import jinja2


def json_line(value: object) -> str:
    """One line of JSON. Outside text enters a prompt only this way, so it cannot pose as ours."""
    line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # Slow to import, and most commands render nothing.

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SHIPPED / "templates"),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html"]),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["json"] = json_line
    return environment


def render(name: str, **values: object) -> str:
    return _environment().get_template(name).render(values)
