-- What the rules for a page need to know, and the fence of the write that applies them.

ALTER TABLE pages
    -- Raised by every write about the page, whether or not it makes a revision.
    ADD version bigint NOT NULL DEFAULT 0,
    -- Where its text came from, before any corrections in Scribe.
    ADD origin text NOT NULL DEFAULT 'scribe',
    -- Whether a person has saved it, set its state or marked it as ground truth since its text was last replaced.
    ADD worked_on boolean NOT NULL DEFAULT false,
    -- Of the last OCR file that it was given.
    ADD ocr_sha256 text;

UPDATE pages p SET worked_on = true
WHERE corrected OR state NOT IN ('untranscribed', 'machine_draft') OR EXISTS (SELECT FROM ground_truth WHERE image_id = p.image_id);

-- Nothing recorded who had made the text that was imported until now.
UPDATE pages p SET origin = 'imported_unknown'
FROM current_ocr_runs c JOIN ocr_runs r ON r.id = c.run_id
WHERE c.image_id = p.image_id AND r.context_id IS NULL AND r.provider = 'import';

-- Whose text the job may replace: `drafts`, `edited` or `page`.
ALTER TABLE jobs ADD mandate text NOT NULL DEFAULT 'drafts';

-- Whether the sender may approve the pages whose files say that they were checked.
ALTER TABLE documents ADD may_approve boolean NOT NULL DEFAULT false;

-- Raised by every change to the title, collection, external reference or record.
ALTER TABLE items ADD description_version bigint NOT NULL DEFAULT 1;

-- The image that was published, once the page has been given another. `width` is null until then.
ALTER TABLE publications
    ADD upload_name text UNIQUE,
    ADD remote_url text,
    ADD label text,
    ADD width integer,
    ADD height integer,
    ADD turn smallint,
    ADD canvas_turn smallint;

-- The one definition of "public": every owning row exists and agrees, so that drift hides a page instead of showing it.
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
WHERE p.withheld IS NULL AND i.withheld IS NULL;

-- The uploads that must not be removed.
CREATE VIEW named_uploads AS
SELECT upload_name AS name, true AS is_image FROM item_images WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, true FROM publications WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, false FROM documents WHERE upload_name IS NOT NULL;

-- The page that a key made or changed. The key goes with it.
ALTER TABLE operations ADD image_id bigint;
UPDATE operations SET image_id = CASE kind
    WHEN 'insert_page' THEN result::text::bigint
    WHEN 'reprocess' THEN split_part(key, '@', 1)::bigint
    WHEN 'replace_image' THEN split_part(key, '@', 1)::bigint
    ELSE (result ->> 'image')::bigint END
WHERE result IS NOT NULL AND kind IN ('insert_page', 'reprocess', 'replace_image', 'process_image_url', 'process_hocr');
UPDATE operations SET result = jsonb_build_object('revision', result) WHERE kind = 'replace_image' AND result IS NOT NULL;
DELETE FROM operations o WHERE image_id IS NOT NULL AND NOT EXISTS (SELECT FROM item_images WHERE id = o.image_id);
