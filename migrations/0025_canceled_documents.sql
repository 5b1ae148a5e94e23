-- Its item's jobs were cancelled while it was being split, which holds for the pages still to come.
ALTER TABLE documents ADD jobs_canceled boolean NOT NULL DEFAULT false;
