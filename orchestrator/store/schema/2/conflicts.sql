-- Two facts that may contradict each other, where neither could displace the other. The user settles it.
CREATE TABLE conflicts (
    project_id TEXT NOT NULL, older TEXT NOT NULL, newer TEXT NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project_id, older, newer)
) WITHOUT ROWID;
