-- Running a project: collections, descriptions, fixes to pages, review and withholding.

ALTER TABLE items
    -- Names joined by slashes. A collection has no row: it exists while an item is in it or below it.
    ADD collection text NOT NULL DEFAULT '',
    -- Where it was ingested from.
    ADD folder text NOT NULL DEFAULT '',
    -- JSON: what people have said of it. Empty for nothing.
    ADD record text NOT NULL DEFAULT '',
    -- Whether a person gave the name, which then takes the place of an imported label.
    ADD titled boolean NOT NULL DEFAULT false,
    ADD assignee_id bigint,
    ADD withheld jsonb,
    ADD described_at timestamptz,
    -- When a withholding was last lifted.
    ADD released_at timestamptz;

CREATE FUNCTION in_collection(path text, root text) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN root = '' OR starts_with(path || '/', root || '/');

ALTER TABLE item_images
    -- What a person calls it. `label` stays the name that it came with.
    ADD given_label text,
    -- Quarters clockwise, from the file to the Canvas.
    ADD turn smallint NOT NULL DEFAULT 0,
    -- The same from the first Canvas to this one, whatever files came between.
    ADD canvas_turn smallint NOT NULL DEFAULT 0,
    -- When its position or label last changed.
    ADD moved_at timestamptz,
    ADD master jsonb;

-- Uploads that were replaced or removed. The old address leads to the page's new file, and an ingest leaves them out.
CREATE TABLE retired_files (
    name text PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    -- Null once the page is gone.
    image_id bigint,
    master_sha256 text
);
CREATE INDEX retired_files_of_item ON retired_files (item_id);

ALTER TABLE pages
    ADD state text NOT NULL DEFAULT 'untranscribed',
    -- The last time that a person set the state.
    ADD review jsonb,
    ADD withheld jsonb,
    ADD released_at timestamptz;
UPDATE pages SET state = CASE WHEN corrected THEN 'in_progress' ELSE 'machine_draft' END
WHERE corrected OR EXISTS (SELECT FROM current_ocr_runs WHERE image_id = pages.image_id);

-- Who has a page open. It steers people apart, and locks nothing.
CREATE TABLE page_visits (
    image_id bigint NOT NULL,
    user_id bigint NOT NULL,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    name text NOT NULL,
    opened_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (image_id, user_id)
);

-- Whether the result takes the place of the page's text, unless the page has changed since the input revision.
ALTER TABLE jobs ADD replaces boolean NOT NULL DEFAULT false;

CREATE VIEW image_database_bytes AS
SELECT m.workspace_id, m.item_id, m.id AS image_id, (512 + coalesce(octet_length(m.description), 0) + (
    SELECT coalesce(sum(bytes), 0) FROM (
        SELECT octet_length(content) FROM pages WHERE image_id = m.id
        UNION ALL SELECT octet_length(previous) FROM page_revisions WHERE image_id = m.id
        UNION ALL SELECT octet_length(text) FROM page_lines WHERE image_id = m.id
        UNION ALL SELECT octet_length(content) + octet_length(lines) FROM ocr_runs WHERE image_id = m.id
        UNION ALL SELECT octet_length(content) FROM ground_truth WHERE image_id = m.id
        UNION ALL SELECT 512 + octet_length(content) FROM publications WHERE image_id = m.id
    ) AS payload (bytes)
))::bigint AS bytes
FROM item_images m;

CREATE OR REPLACE VIEW item_database_bytes AS
SELECT i.workspace_id, i.id AS item_id, (
    512 + octet_length(i.metadata) + octet_length(i.record) + coalesce(octet_length(i.description), 0)
        + coalesce(octet_length(i.source_manifest), 0)
        + (SELECT coalesce(sum(bytes), 0) FROM image_database_bytes WHERE (workspace_id, item_id) = (i.workspace_id, i.id))
)::bigint AS bytes
FROM items i;
