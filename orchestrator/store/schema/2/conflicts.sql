-- Two facts that may contradict each other, where neither could displace the other. The user settles it.
CREATE TABLE conflicts (
    project_id TEXT NOT NULL, older TEXT NOT NULL, newer TEXT NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0,
    settled_in INTEGER,  -- The revision in which the user kept both. It stays when that is undone.
    PRIMARY KEY (project_id, older, newer)
) WITHOUT ROWID;
CREATE TRIGGER conflict_added AFTER INSERT ON conflicts BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER conflicting_fact_forgotten AFTER UPDATE OF retired_as ON facts
WHEN new.retired_as = 'forgotten' BEGIN
    DELETE FROM conflicts WHERE project_id = new.project_id AND new.id IN (older, newer);
END;
