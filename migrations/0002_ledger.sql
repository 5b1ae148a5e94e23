-- What every change touches last: usage, the event outbox, and intents to do work outside the database.
-- There are no foreign keys anywhere. Each tenant row carries its workspace, and `scribe admin check` reports drift.

-- Locked by whoever admits growth, so that the sum of the ledgers holds still while it is checked.
CREATE TABLE deployment (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));
INSERT INTO deployment DEFAULT VALUES;

-- Amounts include what is reserved. The event cursor is taken under this row's lock, so cursor order is commit order.
CREATE TABLE ledgers (
    workspace_id bigint PRIMARY KEY,
    upload_bytes bigint NOT NULL,
    database_bytes bigint NOT NULL,
    items bigint NOT NULL,
    images bigint NOT NULL,
    active_jobs bigint NOT NULL,
    event_cursor bigint NOT NULL,
    -- Retention has removed events up to here.
    pruned_cursor bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

CREATE TABLE reservations (
    id uuid PRIMARY KEY,
    workspace_id bigint NOT NULL,
    upload_bytes bigint NOT NULL,
    items bigint NOT NULL,
    images bigint NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE events (
    workspace_id bigint NOT NULL,
    cursor bigint NOT NULL,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    kind text NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint,
    revision bigint,
    -- What this kind adds. The item's own facts and all URLs are attached on delivery.
    data jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, cursor)
);
CREATE INDEX events_of_item ON events (item_id);

-- Work that a transaction promised. Asking again for the same subject raises its generation instead of adding a row.
CREATE TABLE intents (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text NOT NULL,
    workspace_id bigint NOT NULL,
    subject text NOT NULL,
    -- A replica runs one intent of a lane at a time.
    lane text NOT NULL,
    generation bigint NOT NULL DEFAULT 1,
    attempts integer NOT NULL DEFAULT 0,
    run_at timestamptz NOT NULL DEFAULT now(),
    lease_token uuid,
    lease_expires_at timestamptz,
    last_error text,
    parked_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (kind, workspace_id, subject)
);
CREATE INDEX intents_due ON intents (kind, run_at, id) WHERE parked_at IS NULL;

-- Idempotency keys. A row is running while it has a lease, completed once it has a result, and otherwise failed.
CREATE TABLE operations (
    workspace_id bigint NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    request_sha256 bytea NOT NULL,
    lease_token uuid,
    lease_expires_at timestamptz,
    item_id uuid,
    result jsonb,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, kind, key)
);
CREATE INDEX operations_of_item ON operations (item_id);
CREATE INDEX operations_by_age ON operations (updated_at);
