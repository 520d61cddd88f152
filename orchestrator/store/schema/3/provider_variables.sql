-- The variable without which a launch would send the session to another provider than recorded it.
ALTER TABLE transcript_origins ADD COLUMN provider_variable TEXT;
