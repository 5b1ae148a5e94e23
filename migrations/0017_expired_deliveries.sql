-- Deliveries that were given up after `retention.webhook_deliveries`, and when the last one was.
ALTER TABLE webhooks
    ADD COLUMN expired_deliveries bigint NOT NULL DEFAULT 0,
    ADD COLUMN last_expired_at timestamptz;
CREATE INDEX webhook_deliveries_by_age ON intents (created_at) WHERE kind = 'webhook';
