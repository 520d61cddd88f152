-- Set for the launches of a job that has a ceiling of its own. They do not count towards the day's budget.
ALTER TABLE ledger ADD COLUMN own_ceiling TEXT;
