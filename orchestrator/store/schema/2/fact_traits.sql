-- When a fact applies, if not always, and whether it is about this person or this machine.
ALTER TABLE facts ADD COLUMN applies_when TEXT;
ALTER TABLE facts ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
