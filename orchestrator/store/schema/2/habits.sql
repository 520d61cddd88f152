CREATE INDEX habits ON facts (project_id) WHERE kind = 'habit';
CREATE INDEX transcripts_by_thread ON transcripts (thread_id);
