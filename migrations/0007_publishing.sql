-- The revision of each page that the public sees. Saves and jobs never write here.
CREATE TABLE publications (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    revision bigint NOT NULL,
    -- A copy of pages.content.
    content bytea NOT NULL,
    published_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX publications_of_item ON publications (item_id, image_id);

-- The one definition of "public": every owning row exists and agrees, so that drift hides a page instead of showing it.
CREATE VIEW published_images AS
SELECT b.image_id, b.item_id, i.updated_at AS changed
FROM publications b
JOIN item_images m ON (m.workspace_id, m.item_id, m.id) = (b.workspace_id, b.item_id, b.image_id)
JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (b.workspace_id, b.item_id, b.image_id)
JOIN items i ON (i.workspace_id, i.id) = (b.workspace_id, b.item_id);
