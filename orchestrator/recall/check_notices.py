"""What the next session tells the user of checks that ended, came back, or might help."""

from orchestrator.memory import check_flags, enforcing
from orchestrator.memory.root import ProjectMemory
from orchestrator.store import checks, deliveries, facts, notices, safeguards


def queue_endings(memory: ProjectMemory) -> None:
    """For every project, since a rule can leave in many ways."""
    db = memory.db
    if not checks.untold(db):
        return
    with db.transaction():
        for project_id, fact_id, flags, has_ended in checks.untold(db):
            if fact := facts.get(db, project_id, fact_id):
                how = "ended with its rule" if has_ended else "came back with its rule"
                line = f"A check ({checks.as_arguments(flags)}) {how}, {notices.named(fact)}."
                if fact.superseded_by:
                    line += f" `afterword enforce {fact.superseded_by}` gives it to the rule that followed."
                notices.add(db, project_id, f"check {fact_id} {how}", line)
        checks.mark_told(db)
        safeguards.save(db)


def queue_suggestions(memory: ProjectMemory) -> None:
    """Suggest a check, once, for each rule that had to be said again although the session had it."""
    db, project_id = memory.db, memory.project.id
    for id_ in deliveries.said_again_despite(db, project_id):
        fact = facts.get(db, project_id, id_)
        if fact is None or fact.state == "retired" or enforcing.current(memory, id_):
            continue
        if flags := check_flags.suggested(fact.applies_when):
            how = f"`afterword enforce {id_} {checks.as_arguments(flags)}` would stop such a call first."
        else:
            how = f"If a command or a file shows when it is broken, see `afterword enforce {id_} --help`."
        line = f"You had to say {notices.named(fact)} again, although the session had it. {how}"
        notices.add(db, project_id, enforcing.suggestion_subject(id_), line, once=True)
