-- What the hook stops for a rule. `flags` is JSON. One that has ended is kept for a rollback or a successor.
CREATE TABLE checks (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, flags TEXT NOT NULL, has_ended INTEGER NOT NULL,
    PRIMARY KEY (project_id, fact_id)
) WITHOUT ROWID;
CREATE TRIGGER check_ends_with_its_rule AFTER UPDATE OF state, trusted ON facts
WHEN new.state = 'retired' OR NOT new.trusted BEGIN
    UPDATE checks SET has_ended = 1 WHERE project_id = new.project_id AND fact_id = new.id AND NOT has_ended;
END;
CREATE TRIGGER check_added AFTER INSERT ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_changed AFTER UPDATE ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER check_removed AFTER DELETE ON checks BEGIN
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
