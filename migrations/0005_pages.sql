-- The newest revision of each page. Every write about an image locks this row first.
CREATE TABLE pages (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    revision bigint NOT NULL,
    -- The stored form, compressed with zstd.
    content bytea NOT NULL,
    -- Whether a person has saved it.
    corrected boolean NOT NULL DEFAULT false,
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX pages_of_item ON pages (item_id, image_id);
