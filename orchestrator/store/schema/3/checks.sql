-- What the hook stops for a rule. One that has ended is kept for a rollback, or for the rule's successor.
CREATE TABLE checks (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, flags TEXT NOT NULL,  -- JSON.
    has_ended INTEGER NOT NULL,
    was_told_as_ended INTEGER NOT NULL,  -- A notice is due while these two differ.
    PRIMARY KEY (project_id, fact_id)
) WITHOUT ROWID;
CREATE TRIGGER check_ends_with_its_rule AFTER UPDATE OF state ON facts
WHEN new.state = 'retired' AND old.state != 'retired' BEGIN
    -- A rule that came back without its check must not get it from a later rollback.
    DELETE FROM checks WHERE project_id = new.project_id AND fact_id = new.id AND has_ended;
    UPDATE checks SET has_ended = 1 WHERE project_id = new.project_id AND fact_id = new.id;
END;
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_changed AFTER UPDATE OF flags, has_ended ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
