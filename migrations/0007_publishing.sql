CREATE TABLE publications (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    revision bigint NOT NULL,
    content bytea NOT NULL,
    published_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX publications_of_item ON publications (item_id, image_id);
