-- A delivery is a row of `intents`, made with its event: its lane is the webhook's id, its subject `<id>:<cursor>`.
CREATE TABLE webhooks (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    target_url text NOT NULL,
    secret bytea NOT NULL,
    -- Values of `events.kind`. Empty for the default set.
    event_types text[] NOT NULL,
    last_delivered_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX webhooks_of_workspace ON webhooks (workspace_id);
CREATE INDEX webhook_deliveries ON intents (lane, id) WHERE kind = 'webhook';
