-- Each project's latest forgetting and latest completed work, numbered in order. The log may drop them.
-- A trigger writes them, so that those of a running worker of version 0.1 count too.
CREATE TABLE milestones (
    number INTEGER PRIMARY KEY AUTOINCREMENT, project_id TEXT NOT NULL, kind TEXT NOT NULL,
    UNIQUE (project_id, kind)
);
CREATE TRIGGER milestone_reached AFTER INSERT ON events
WHEN new.event IN ('forgotten', 'completed') AND new.project_id IS NOT NULL BEGIN
    REPLACE INTO milestones (project_id, kind) VALUES (new.project_id, new.event);
END;
