"""Stage 2 for an agent without tools: the files go in the prompt, and come back as JSON."""

import re
from typing import Any

from pydantic import BaseModel, ValidationError

from orchestrator.agents.replies import bad_reply, optional, strict_object
from orchestrator.consolidation.changes import with_changes
from orchestrator.consolidation.workspace import RAW_MEMORIES, RELATED, RETIRED, SOURCES
from orchestrator.memory.book import HANDBOOK, HEADINGS, SUMMARY
from orchestrator.memory.pages import parse
from orchestrator.settings.schema import Agent
from orchestrator.store.revisions import Files
from orchestrator.text.embedded_json import last_object
from orchestrator.text.plain import clean, slug

_SHOWN = (RAW_MEMORIES, RELATED, SOURCES, HANDBOOK, SUMMARY)
_FOLDERS = ("scripts", "templates", "examples")
_TEXT = {"type": "string"}
_FILES = {"type": "array", "items": strict_object(path=_TEXT, content=_TEXT)}
_SKILL: dict[str, Any] = strict_object(name=_TEXT, content=_TEXT, **dict.fromkeys(_FOLDERS, optional(_FILES)))
SCHEMA = strict_object(
    memory_md=_TEXT,
    memory_summary=optional(_TEXT),
    retired=optional(_TEXT),
    skills=optional({"type": "array", "items": _SKILL}),
)


class _File(BaseModel):
    path: str
    content: str


class _Skill(BaseModel):
    name: str
    content: str
    scripts: list[_File] | None = None
    templates: list[_File] | None = None
    examples: list[_File] | None = None


class _Reply(BaseModel):
    memory_md: str
    memory_summary: str | None = None
    retired: str | None = None
    skills: list[_Skill] | None = None


def shown(files: Files) -> Files:
    """The files for the prompt. Of the handbook, the headings: related.md has the entries that may change."""
    titles = [section.title for section in parse(files.get(HANDBOOK, "")).sections if section.level == 2]
    headings = "".join(f"## {title}\n" for title in titles if title and title != HEADINGS["habit"])
    return {path: headings if path == HANDBOOK else files[path] for path in _SHOWN if path in files}


def files_of(name: str, agent: Agent, text: str, handbook: str) -> Files:
    """The files in an agent's reply. It need give only what changes in the handbook."""
    try:
        reply = _Reply.model_validate(last_object(text, "memory_md"))
    except ValidationError:
        raise bad_reply(name, agent, text) from None
    changed = str(with_changes(parse(handbook), parse(reply.memory_md)))
    files = {HANDBOOK: changed, SUMMARY: reply.memory_summary or "", RETIRED: reply.retired or ""}
    for skill in reply.skills or ():
        root = f"skills/{slug(skill.name) or 'skill'}"
        files[f"{root}/SKILL.md"] = skill.content
        for folder in _FOLDERS:
            files |= {
                f"{root}/{folder}/{_file_name(file.path, folder)}": file.content
                for file in getattr(skill, folder) or ()
            }
    return {path: clean(content) for path, content in files.items()}


def _file_name(path: str, folder: str) -> str:
    """Make one plain name of a path, so that it cannot leave its folder or stand in another's way."""
    name = re.sub(r"[^\w.-]+", "-", path.removeprefix(f"{folder}/"), flags=re.A)
    return name.replace("..", "").strip(".-")[:80] or "file"
