"""`install` and `uninstall`: planned in full first, then written file by file."""

import difflib
import os
import time
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from orchestrator.agents.choice import SUPPORTED, find_executable
from orchestrator.errors import AfterwordError, UsageError
from orchestrator.files import require_replaceable, rewrite_users_file
from orchestrator.hook import json_files
from orchestrator.hook.data_dir import DataDir
from orchestrator.hosts.codex import mcp_config
from orchestrator.hosts.edits import entries, json_settings, jsonc
from orchestrator.hosts.edits.entries import Wiring
from orchestrator.recall import export
from orchestrator.settings.schema import Settings
from orchestrator.store import backup
from orchestrator.store.installation import EditedFile, Installation
from orchestrator.text.redaction import redact

MAX_SETTINGS_BYTES = 50_000_000
_EMPTY = "{}\n"


@dataclass(frozen=True)
class Change:
    file: Path
    before: str | None  # None stands for no file.
    after: str | None
    record: EditedFile | None

    def diff(self) -> str:
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        return redact(
            "\n".join(difflib.unified_diff(before, after, str(self.file), str(self.file), n=1, lineterm=""))
        )


def check_names(tools: list[str]) -> list[str]:
    if unknown := [tool for tool in tools if tool not in SUPPORTED]:
        raise UsageError(f"{unknown[0]!r} is not a tool with hooks. Use {', '.join(SUPPORTED)}.")
    return list(dict.fromkeys(tools))


def detect(settings: Settings) -> list[str]:
    """Those on PATH, and those that have a home: an IDE's copy has hooks too."""
    agents = {tool: settings.agents[tool] for tool in SUPPORTED}
    return [
        tool
        for tool, agent in agents.items()
        if find_executable(agent, "extract") or entries.settings_file(agent).parent.is_dir()
    ]


def installed_tools(settings: Settings, data_dir: DataDir) -> list[str]:
    """Those that `install` set up here, and those whose settings came with our hooks from elsewhere."""

    def has_our_hooks(tool: str) -> bool:
        with suppress(ValueError, AfterwordError, OSError, RecursionError):
            text = read_settings(entries.settings_file(settings.agents[tool])) or _EMPTY
            return any(json_settings.our_handlers(jsonc.parse(text)))
        return False

    recorded = Installation.load(data_dir).since
    return [tool for tool in SUPPORTED if tool in recorded or has_our_hooks(tool)]


def read_settings(file: Path) -> str | None:
    try:
        if file.stat().st_size > MAX_SETTINGS_BYTES:
            raise AfterwordError(f"{file} is over 50 MB, so it was left alone.")
        return file.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise AfterwordError(f"{file} is not UTF-8, so it was left alone. Save it as UTF-8.") from None


def _refusal(file: Path, error: Exception) -> AfterwordError:
    return AfterwordError(
        f"{file} was left alone, because it does not parse: {error}. Mend it, and run this again."
    )


def _wired(tool: str, wanted: Wiring, installation: Installation) -> Change:
    before = read_settings(wanted.file)
    known = installation.files.get(str(wanted.file))
    record = deepcopy(known) or EditedFile(tool, before, "")
    try:
        text = before if before and before.strip("\ufeff \t\r\n") else _EMPTY
        has_ours = any(json_settings.our_handlers(jsonc.parse(text)))
        if has_ours and not known:  # From another machine that shares the file, or the record is lost.
            record.rules = [*wanted.rules, *wanted.former_rules]
        if before != record.written and (known or has_ours):
            record.original = before and json_settings.without_ours(text, deepcopy(record))
        record.written = json_settings.with_ours(text, wanted, record)
    except (ValueError, RecursionError) as error:
        raise _refusal(wanted.file, error) from None
    after = record.written
    if wanted.file.name == ".claude.json":  # It holds keys and prompts, so no copy is kept.
        record.original, record.written = record.original and "", ""
    return Change(wanted.file, before, after, record)


def _registered_with_codex(file: Path, installation: Installation) -> Change:
    before = read_settings(file)
    try:
        if str(file) not in installation.files and mcp_config.has_server(before or ""):
            return Change(file, before, before, None)  # It is the user's own.
        after = mcp_config.with_server(before or "", entries.mcp_server())
        original = before and mcp_config.without_server(before)
    except (ValueError, TypeError, AttributeError) as error:
        raise _refusal(file, error) from None
    return Change(file, before, after, EditedFile("codex", original or None, after))


def plan_install(
    tool: str, installation: Installation, *, settings: Settings, data_dir: DataDir, mcp: bool
) -> list[Change]:
    agent = settings.agents[tool]
    wanted = entries.hook_wiring(tool, agent, data_dir)
    if mcp and tool == "gemini":
        wanted = replace(wanted, server=entries.mcp_server())
    changes = [_wired(tool, wanted, installation)]
    if mcp and tool == "claude":
        changes.append(
            _wired(tool, Wiring(entries.mcp_file(tool, agent), server=entries.mcp_server()), installation)
        )
    if mcp and tool == "codex":
        changes.append(_registered_with_codex(entries.mcp_file(tool, agent), installation))
    if tool == "gemini":
        file, policy = entries.gemini_policy_file(agent), entries.gemini_policy()
        changes.append(Change(file, read_settings(file), policy, EditedFile(tool, None, policy)))
    return changes


def _unwired(file: Path, record: EditedFile) -> Change:
    before = read_settings(file)
    if (before and before == record.written) or file.name == "afterword.toml":
        return Change(file, before, record.original, None)
    if not before or not before.strip():
        return Change(file, before, before, None)
    try:
        is_toml = file.suffix == ".toml"
        after = (
            mcp_config.without_server(before)
            if is_toml
            else json_settings.without_ours(before, deepcopy(record))
        )
    except (ValueError, RecursionError) as error:
        raise _refusal(file, error) from None
    return Change(file, before, None if record.original is None and after == _EMPTY else after, None)


def plan_uninstall(
    tool: str, installation: Installation, *, settings: Settings, data_dir: DataDir
) -> list[Change]:
    """Where the record is lost, our entries are still known by their command."""
    agent = settings.agents[tool]
    wanted = entries.hook_wiring(tool, agent, data_dir)
    rules = [*wanted.rules, *wanted.former_rules]
    records = {entries.settings_file(agent): EditedFile(tool, "", "\0", rules=rules)}
    if tool == "gemini":
        records[entries.gemini_policy_file(agent)] = EditedFile(tool, None, "\0")
    records |= {Path(path): record for path, record in installation.files.items() if record.tool == tool}
    return [_unwired(file, record) for file, record in records.items()]


def exported_files(data_dir: DataDir) -> list[Path]:
    """Those that hold a block from `export`. The database may be damaged, so its safeguards are read."""
    rows = json_files.read(str(backup.file_beside(data_dir.database))).get("exports", ())
    found = []
    for file in (Path(row["path"]) for row in rows):
        with suppress(OSError):
            if export.END in file.read_bytes():
                found.append(file)
    return found


def apply(
    tool: str, changes: list[Change], data_dir: DataDir, installation: Installation, *, installed: bool
) -> None:
    try:
        for change in changes:
            if change.after != change.before:
                require_replaceable(change.file)
    except AfterwordError as error:
        preview = f"afterword {'install' if installed else 'uninstall'} {tool} --dry-run"
        raise AfterwordError(f"{error} Make the change at its source: `{preview}` shows it.") from None
    for change in changes:
        if change.record:  # The record is the backup, so it is saved first.
            installation.files[str(change.file)] = change.record
            installation.save(data_dir)
        if change.after != change.before:
            _write(change)
        if not change.record:
            installation.files.pop(str(change.file), None)
    if installed:
        installation.since.setdefault(tool, time.time())
        installation.command = entries.session_command()
    else:
        installation.since.pop(tool, None)
        _remove_skill_links(installation, data_dir, changes[0].file.with_name("skills"))
    installation.save(data_dir)


def _write(change: Change) -> None:
    target = Path(os.path.realpath(change.file))
    if read_settings(target) != change.before:
        raise AfterwordError(f"{change.file} changed just now, so it was left alone. Run this again.")
    if change.after is None:
        target.unlink()
        with suppress(OSError):
            if target.parent.name == "policies":
                target.parent.rmdir()
        return
    rewrite_users_file(target, change.after)


def _remove_skill_links(installation: Installation, data_dir: DataDir, folder: Path) -> None:
    for link in [Path(each) for each in installation.links if Path(each).parent == folder]:
        if link.is_symlink() and link.readlink().is_relative_to(data_dir.path):
            link.unlink()
        installation.links.remove(str(link))
