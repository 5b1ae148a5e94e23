-- The index of published text, derived from `content`. All three are null until the page is filed, and until then every
-- search reads `content` instead.
ALTER TABLE publications
    ADD terms tsvector,
    -- Compressed JSON: the lines, with the box of each word.
    ADD lines bytea,
    -- The `canvas_turn` that those boxes are measured in.
    ADD lines_turn smallint;
ALTER TABLE publications ALTER terms SET STORAGE EXTERNAL, ALTER lines SET STORAGE EXTERNAL;
-- Every search reads the pending list whole.
CREATE INDEX publications_by_term ON publications USING gin (terms) WITH (gin_pending_list_limit = 1024);
CREATE INDEX publications_to_file ON publications (workspace_id, item_id, image_id) WHERE terms IS NULL;

-- Manifests and Canvases say more than they did, so the mirror gets them again.
INSERT INTO intents (kind, workspace_id, lane, subject)
SELECT DISTINCT 'mirror', workspace_id, subject, subject
FROM publications, unnest(ARRAY['image_' || image_id, 'item_' || item_id]) AS subject
WHERE workspace_id > 0
ON CONFLICT DO NOTHING;
