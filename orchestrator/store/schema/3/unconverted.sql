-- The sessions on which a user's converter has failed, as they stood then.
CREATE TABLE unconverted (
    path BLOB PRIMARY KEY, stamp TEXT NOT NULL, host TEXT NOT NULL, message TEXT NOT NULL
);
