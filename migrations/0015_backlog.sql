-- The metrics count these rows at every scrape, and they are few among many.
CREATE INDEX jobs_failed ON jobs (item_id, image_id, id) WHERE status = 'failed';
CREATE INDEX operations_leased ON operations (lease_expires_at) WHERE lease_token IS NOT NULL;
