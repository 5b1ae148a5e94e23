-- What each item is charged in database bytes, recounted from its rows. Deleting an item credits this sum, and
-- `scribe admin check` compares it with the ledger. 512 is the flat charge for a row's small columns and indexes.
CREATE VIEW item_database_bytes AS
SELECT i.workspace_id, i.id AS item_id, (
    512 + octet_length(i.metadata) + coalesce(octet_length(i.description), 0)
        + coalesce(octet_length(i.source_manifest), 0) + coalesce(images.bytes, 0)
)::bigint AS bytes
FROM items i, LATERAL (
    SELECT sum(512 + coalesce(octet_length(m.description), 0) + (
        SELECT coalesce(sum(bytes), 0) FROM (
            SELECT octet_length(content) FROM pages WHERE image_id = m.id
            UNION ALL SELECT octet_length(previous) FROM page_revisions WHERE image_id = m.id
            UNION ALL SELECT octet_length(text) FROM page_lines WHERE image_id = m.id
            UNION ALL SELECT octet_length(content) + octet_length(lines) FROM ocr_runs WHERE image_id = m.id
            UNION ALL SELECT octet_length(content) FROM ground_truth WHERE image_id = m.id
            UNION ALL SELECT 512 + octet_length(content) FROM publications WHERE image_id = m.id
        ) AS payload (bytes)
    )) AS bytes
    FROM item_images m WHERE (m.workspace_id, m.item_id) = (i.workspace_id, i.id)
) images;
