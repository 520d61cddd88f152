-- Lines for the next session's notice. One that was shown keeps its row, without its words.
CREATE TABLE notices (
    project_id TEXT NOT NULL, subject TEXT NOT NULL, line TEXT NOT NULL,
    added_at INTEGER NOT NULL,  -- In nanoseconds. Hooks tell the lines apart by it.
    PRIMARY KEY (project_id, subject)
) WITHOUT ROWID;
