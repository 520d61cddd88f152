-- The projects that were merged into others. What a merge leaves to do on disk is done until it is finished.
CREATE TABLE merges (
    source_id TEXT PRIMARY KEY, target_id TEXT NOT NULL,
    to_forget TEXT NOT NULL,  -- Ids of facts that one side had forgotten, with spaces between.
    is_finished INTEGER NOT NULL
) WITHOUT ROWID;
