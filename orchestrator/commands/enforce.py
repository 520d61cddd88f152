"""`enforce`: giving a rule a check, after a trial on recent sessions."""

from collections.abc import Callable, Iterator
from typing import Literal, TypedDict

from orchestrator.commands.check_replay import Replay, replay
from orchestrator.errors import UsageError
from orchestrator.hook.check_shape import Flags
from orchestrator.memory import check_flags, enforcing, lookup
from orchestrator.memory.root import ProjectMemory
from orchestrator.settings.loading import Config
from orchestrator.store import checks
from orchestrator.store.facts import Fact
from orchestrator.store.installation import Installation
from orchestrator.text.lists import in_words

Enforced = TypedDict(
    "Enforced",
    {
        "status": Literal["added", "removed", "unchanged"],
        "id": str,
        "text": str,
        "global": bool,
        "check": Flags | None,  # The one that was asked for.
        "previous": Flags | None,
        "replay": Replay | None,
        "warnings": list[str],  # Why the check would not hold.
    },
)


def enforce(
    memory: ProjectMemory, config: Config, reference: str, given: Flags, agrees: Callable[[Enforced], bool]
) -> Enforced:
    """Try a check, and make it if the user agrees. Without flags, it is the rule's or its predecessor's."""
    scope, fact = enforcing.find_rule(memory, reference)
    report = _report(memory, scope, fact)
    if given == check_flags.NONE:
        flags = report["previous"] or _inherited(memory, fact)
    else:
        flags = check_flags.validated(given, memory.project.root)
    report["check"] = flags
    report["replay"] = replay(memory, config, {**flags, "id": fact.id, "rule": fact.text})
    report["warnings"] = list(_obstacles(memory, config, flags))
    if agrees(report):
        enforcing.give(memory, fact.id, flags)
        report["status"] = "added"
    return report


def switch_off(memory: ProjectMemory, reference: str, *, dry_run: bool) -> Enforced:
    scope, fact = lookup.by_id(memory, reference)[-1]
    report = _report(memory, scope, fact)
    if report["previous"] and not dry_run:
        enforcing.take_away(memory, fact.id)
        report["status"] = "removed"
    return report


def _report(memory: ProjectMemory, scope: ProjectMemory, fact: Fact) -> Enforced:
    return {
        "status": "unchanged",
        "id": fact.id,
        "text": fact.text,
        "global": scope.project.is_global,
        "check": None,
        "previous": enforcing.current(memory, fact.id),
        "replay": None,
        "warnings": [],
    }


def _obstacles(memory: ProjectMemory, config: Config, flags: Flags) -> Iterator[str]:
    if any("[" in glob for glob in flags["edit"]):
        yield "Brackets in a glob are plain characters, as in `[id].tsx`. For a choice, write `*.{c,h}`."
    installation = Installation.load(memory.data_dir)
    if lacking := sorted(installation.since.keys() - set(installation.tool_hosts)):
        yield f"Checks do not hold in {in_words(lacking, 'and')} until you run `afterword install` again."
    elif not installation.tool_hosts:
        yield "Checks do not hold until you run `afterword install`."
    if not config.for_project(memory.project).recall.enabled:
        yield "Checks do not hold here while recall.enabled is false."


def _inherited(memory: ProjectMemory, fact: Fact) -> Flags:
    if flags := checks.ended_before(memory.db, memory.project.id, fact.id):
        return flags
    suggested = check_flags.suggested(fact.applies_when)
    example = f" For this rule, try {checks.as_arguments(suggested)}." if suggested else ""
    raise UsageError(f"Say what to stop with one of --command, --edit and --finish.{example}")
