-- A search reads pages item by item.
DROP INDEX pages_to_index;
CREATE INDEX pages_to_index ON pages (workspace_id, item_id) WHERE NOT indexed;

-- A name as it is compared: without case, accents, vowel points or ligatures, as the words of a page are.
CREATE FUNCTION folded(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE WHEN octet_length(name) = length(name) THEN lower(name) ELSE
        replace(replace(replace(translate(
            regexp_replace(lower(normalize(name, NFKD)),
                           '[\u0300-\u036f\u1dc0-\u1dff\u0591-\u05c7\u064b-\u065f\u0670\u0640\u00ad\u200c\u200d]', '', 'g'),
            'øłđıꝛς', 'oldirσ'), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe') END;

-- An empty label stands for the page's place, wherever that is. These pages were labelled with the place that they came to.
WITH numbered AS (
    UPDATE item_images m SET label = ''
    WHERE label ~ '^[0-9]+$' AND EXISTS (SELECT FROM documents WHERE item_id = m.item_id) RETURNING id
)
UPDATE publications SET label = '' WHERE label ~ '^[0-9]+$' AND image_id IN (SELECT id FROM numbered);

-- Set when the batch's files are the parts of one document: whether that keeps its own text.
ALTER TABLE upload_batches ADD document_keeps_text boolean;
CREATE INDEX upload_batches_open ON upload_batches (workspace_id, item_id) WHERE status = 'in_progress';
-- The staged upload that holds a part.
ALTER TABLE upload_batch_files ADD upload_name text;
CREATE INDEX upload_batch_files_of_upload ON upload_batch_files (upload_name) WHERE upload_name IS NOT NULL;
