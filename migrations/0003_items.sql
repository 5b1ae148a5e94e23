CREATE TABLE items (
    id uuid PRIMARY KEY,
    workspace_id bigint NOT NULL,
    user_id bigint NOT NULL,
    name text NOT NULL,
    source_type text NOT NULL,
    source_url text NOT NULL,
    -- A JSON object, as the client spelled it, or empty.
    metadata text NOT NULL,
    external_reference_id text NOT NULL,
    idempotency_key text NOT NULL,
    document_type text,
    -- JSON: what an imported manifest said of the whole, for the published manifest to repeat.
    description text,
    -- The bytes of an imported Presentation 3 manifest, compressed with zstd.
    source_manifest bytea,
    -- Positions up to this one are taken, or promised to a batch.
    last_position integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX items_of_workspace ON items (workspace_id, id);

CREATE TABLE item_images (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    position integer NOT NULL,
    label text NOT NULL,
    -- Null when Scribe mints the Canvas.
    canvas_uri text,
    width integer NOT NULL,
    height integer NOT NULL,
    upload_name text UNIQUE,
    remote_url text,
    storage_bytes bigint NOT NULL,
    -- JSON: what an imported manifest said of this Canvas and its image.
    description text,
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (workspace_id, item_id, position) DEFERRABLE,
    CONSTRAINT only_owned_bytes_count CHECK (
        upload_name IS NOT NULL AND remote_url IS NULL AND storage_bytes > 0
        OR upload_name IS NULL AND remote_url IS NOT NULL AND storage_bytes = 0
    )
);

-- One row for each blob, from before its first byte is written until after it is gone. `removing` is the tombstone:
-- it is set under this row's lock, and only a `staged` row can become `attached`.
CREATE TABLE uploads (
    name text PRIMARY KEY,
    workspace_id bigint NOT NULL,
    bytes bigint NOT NULL,
    state text NOT NULL CHECK (state IN ('staged', 'attached', 'removing'))
);

CREATE TABLE upload_batches (
    workspace_id bigint NOT NULL,
    id text NOT NULL,
    item_id uuid NOT NULL,
    user_id bigint NOT NULL,
    api_key_id bigint,
    declaration_sha256 bytea NOT NULL,
    context jsonb NOT NULL,
    status text NOT NULL DEFAULT 'in_progress',
    -- File n becomes the item's image at this position plus n.
    position_offset integer NOT NULL,
    max_attempts integer NOT NULL,
    reservation_id uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, id)
);
CREATE INDEX upload_batches_of_item ON upload_batches (item_id);

CREATE TABLE upload_batch_files (
    workspace_id bigint NOT NULL,
    batch_id text NOT NULL,
    sequence integer NOT NULL,
    filename text NOT NULL,
    size bigint NOT NULL,
    sha256 text NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    attempt_count integer NOT NULL DEFAULT 0,
    lease_token uuid,
    lease_expires_at timestamptz,
    image_id bigint,
    job_id bigint,
    error_message text,
    PRIMARY KEY (workspace_id, batch_id, sequence)
);
CREATE INDEX upload_batch_files_leased ON upload_batch_files (lease_expires_at) WHERE status = 'processing';
