-- Postgres takes every item for a short one, and would look for an image by going through its item. No index serves
-- IS NOT DISTINCT FROM, so it must go by the image's id.
CREATE OR REPLACE VIEW published_images AS
SELECT b.image_id, b.item_id, i.updated_at AS changed,
    -- The image as the public sees it.
    coalesce(b.label, m.label) AS label,
    CASE WHEN b.width IS NULL THEN m.upload_name ELSE b.upload_name END AS upload_name,
    CASE WHEN b.width IS NULL THEN m.remote_url ELSE b.remote_url END AS remote_url,
    coalesce(b.width, m.width) AS width, coalesce(b.height, m.height) AS height,
    coalesce(b.turn, m.turn) AS turn, coalesce(b.canvas_turn, m.canvas_turn) AS canvas_turn
FROM publications b
JOIN item_images m ON m.id = b.image_id AND m.workspace_id = b.workspace_id AND m.item_id IS NOT DISTINCT FROM b.item_id
JOIN pages p ON (p.workspace_id, p.item_id, p.image_id) = (b.workspace_id, b.item_id, b.image_id)
JOIN items i ON (i.workspace_id, i.id) = (b.workspace_id, b.item_id)
WHERE p.withheld IS NULL AND i.withheld IS NULL AND b.workspace_id > 0;
