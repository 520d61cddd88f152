-- What hooks did for a session: each entry that they gave, and each call that a rule's check stopped.
CREATE TABLE deliveries (
    project_id TEXT NOT NULL, thread_id TEXT NOT NULL, fact_id TEXT NOT NULL, how TEXT NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (project_id, thread_id, fact_id, how, at)
) WITHOUT ROWID;
CREATE INDEX deliveries_by_time ON deliveries (at);
