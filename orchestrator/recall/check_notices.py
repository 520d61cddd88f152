"""What the next session tells the user of checks that ended with their rule, or came back with it."""

from orchestrator.memory.root import ProjectMemory
from orchestrator.store import backup, checks, facts, notices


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
        backup.save(db)
