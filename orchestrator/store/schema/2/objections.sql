-- Later words that were taken to contradict a fact. An open one waits for the user's verdict.
CREATE TABLE objections (
    project_id TEXT NOT NULL, fact_id TEXT NOT NULL, turn_key INTEGER NOT NULL,
    thread_id TEXT NOT NULL, speaker TEXT NOT NULL, said_at REAL NOT NULL, quote TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project_id, fact_id, turn_key)
) WITHOUT ROWID;
CREATE TRIGGER objection_added AFTER INSERT ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER objection_changed AFTER UPDATE ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = new.project_id;
END;
CREATE TRIGGER objection_deleted AFTER DELETE ON objections BEGIN
    UPDATE projects SET version = version + 1 WHERE id = old.project_id;
END;
