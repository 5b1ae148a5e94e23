-- A page's text is stored only in its revisions. Whatever else held a copy names a revision.
CREATE TABLE new_revisions (
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    revision bigint NOT NULL,
    -- The revision that reading this one starts from. If that is this one, `content` is the whole page. Otherwise it is a
    -- delta from the neighbour on that side, which for all but migrated rows is the revision before.
    whole_at bigint NOT NULL,
    -- Null when no person made it.
    user_id bigint,
    created_at timestamptz NOT NULL DEFAULT now(),
    cause text NOT NULL,
    author_name text,
    -- The lines whose text a person's save changed.
    retyped uuid[],
    -- Compressed with zstd.
    content bytea NOT NULL
);
ALTER TABLE new_revisions ALTER content SET STORAGE EXTERNAL;
INSERT INTO new_revisions
SELECT r.workspace_id, r.item_id, r.image_id, r.revision,
       coalesce((SELECT revision - 1 FROM page_revisions
                 WHERE image_id = r.image_id AND revision > r.revision AND previous_is_whole ORDER BY revision LIMIT 1), p.revision),
       r.user_id, r.created_at, r.cause, r.author_name, r.retyped,
       CASE WHEN r.revision = p.revision THEN p.content
            ELSE coalesce((SELECT previous FROM page_revisions WHERE (image_id, revision) = (r.image_id, r.revision + 1)), '') END
FROM page_revisions r JOIN pages p USING (image_id);

-- Derived from the newest revision: each line that has text.
CREATE TABLE new_lines (
    workspace_id bigint NOT NULL,
    image_id bigint NOT NULL,
    key uuid NOT NULL,
    -- The key of the line after it. A position would change in every row when a line is added.
    next uuid,
    x integer NOT NULL,
    y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    text text NOT NULL,
    -- JSON: what a search knows of the line beside its text. Null for most.
    hints text
);
INSERT INTO new_lines
SELECT workspace_id, image_id, key, next, bounds[1], bounds[2], bounds[3], bounds[4], text, hints FROM page_lines;

CREATE OR REPLACE VIEW image_database_bytes AS
SELECT m.workspace_id, m.item_id, m.id AS image_id, (512 + coalesce(octet_length(m.description), 0) + (
    SELECT coalesce(sum(bytes), 0) FROM (
        SELECT octet_length(content) FROM new_revisions WHERE image_id = m.id
        UNION ALL SELECT octet_length(text) FROM new_lines WHERE image_id = m.id
        UNION ALL SELECT octet_length(content) FROM ocr_runs WHERE image_id = m.id
        UNION ALL SELECT 512 FROM publications WHERE image_id = m.id
    ) AS payload (bytes)
))::bigint AS bytes
FROM item_images m;

DROP TABLE page_revisions, page_lines, page_terms;
ALTER TABLE new_revisions RENAME TO page_revisions;
ALTER TABLE page_revisions ADD PRIMARY KEY (image_id, revision);
ALTER TABLE new_lines RENAME TO page_lines;
ALTER TABLE page_lines ADD PRIMARY KEY (image_id, key);

-- What reading a revision takes: a whole page, then the deltas that lead to it.
CREATE FUNCTION revision_steps(image bigint, wanted bigint) RETURNS bytea[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    whole bigint := (SELECT whole_at FROM page_revisions WHERE image_id = image AND revision = wanted);
BEGIN
    RETURN ARRAY (
        SELECT content FROM page_revisions
        WHERE image_id = image AND revision BETWEEN least(whole, wanted) AND greatest(whole, wanted)
        ORDER BY abs(revision - whole));
END $$;

-- The terms of a page's newest revision, and of its published one. If those are the same, so is the row.
CREATE TABLE page_terms (
    image_id bigint NOT NULL,
    revision bigint NOT NULL,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    terms tsvector NOT NULL,
    PRIMARY KEY (image_id, revision)
);
ALTER TABLE page_terms ALTER terms SET STORAGE EXTERNAL;
-- Every search reads the pending list whole.
CREATE INDEX page_terms_by_term ON page_terms USING gin (terms) WITH (gin_pending_list_limit = 1024);

ALTER TABLE pages DROP content;
ALTER TABLE ground_truth DROP content;
-- Its `content` is one more step after its revision's. The indexer makes a delta of each that is still a whole page.
ALTER TABLE ocr_runs DROP lines;
ALTER TABLE publications DROP content, DROP terms;
UPDATE publications SET lines = NULL, lines_turn = NULL WHERE lines IS NOT NULL;
CREATE INDEX publications_to_file ON publications (workspace_id, item_id, image_id) WHERE lines IS NULL;
UPDATE pages SET indexed = false, lines_outdated = true WHERE NOT lines_outdated;

-- A dropped column takes its room until the table is written again.
CLUSTER pages USING pages_pkey;
CLUSTER ground_truth USING ground_truth_pkey;
CLUSTER publications USING publications_pkey;

ANALYZE page_revisions, page_lines;
UPDATE ledgers l SET database_bytes = recount.bytes
FROM (SELECT abs(workspace_id) AS workspace_id, sum(bytes) AS bytes FROM item_database_bytes GROUP BY 1) recount
WHERE l.workspace_id = recount.workspace_id;
