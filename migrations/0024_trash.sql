-- What is in the trash keeps its rows, with their `workspace_id` negated. Every query matches its workspace, so none finds them.
CREATE TABLE trash (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    kind text NOT NULL CHECK (kind IN ('item', 'page', 'image')),
    item_id uuid NOT NULL,
    image_id bigint CHECK ((image_id IS NULL) = (kind = 'item')),
    -- Where a page stood, and the page that came after it, in the trash or not. That is 0 after the last.
    position integer,
    next_id bigint,
    -- An image that was replaced, and how it lay on its page.
    upload_name text UNIQUE CHECK ((upload_name IS NULL) = (kind <> 'image')),
    file jsonb,
    author jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX trash_of_workspace ON trash (workspace_id, id);
CREATE INDEX trash_of_item ON trash (item_id);
CREATE INDEX trash_by_age ON trash (created_at);

CREATE OR REPLACE VIEW published_images AS
SELECT b.image_id, b.item_id, i.updated_at AS changed,
    -- The image as the public sees it.
    coalesce(b.label, m.label) AS label,
    CASE WHEN b.width IS NULL THEN m.upload_name ELSE b.upload_name END AS upload_name,
    CASE WHEN b.width IS NULL THEN m.remote_url ELSE b.remote_url END AS remote_url,
    coalesce(b.width, m.width) AS width, coalesce(b.height, m.height) AS height,
    coalesce(b.turn, m.turn) AS turn, coalesce(b.canvas_turn, m.canvas_turn) AS canvas_turn
FROM publications b
JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (b.workspace_id, b.item_id, b.image_id)
JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (b.workspace_id, b.item_id, b.image_id)
JOIN items i ON (i.workspace_id, i.id) = (b.workspace_id, b.item_id)
WHERE p.withheld IS NULL AND i.withheld IS NULL AND b.workspace_id > 0;

CREATE OR REPLACE VIEW named_uploads AS
SELECT upload_name AS name, true AS is_image FROM item_images WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, true FROM publications WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, true FROM trash WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, false FROM documents WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, false FROM hands WHERE upload_name IS NOT NULL;

CREATE OR REPLACE VIEW item_database_bytes AS
SELECT i.workspace_id, i.id AS item_id, (
    512 + octet_length(i.metadata) + octet_length(i.record) + coalesce(octet_length(i.description), 0)
        + coalesce(octet_length(i.source_manifest), 0)
        + (SELECT coalesce(sum(bytes), 0) FROM image_database_bytes
           WHERE workspace_id IN (i.workspace_id, -i.workspace_id) AND item_id = i.id)
)::bigint AS bytes
FROM items i;
