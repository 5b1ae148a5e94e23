-- Writes each revision whose page is still at the version that it was made from: the page's standing, the content, the
-- index rows and the correction distance. Answers the place of each that was written, from 1, and what it is to be charged.
--
-- Revisions that come together are different people's saves, which must not all wait for a lock that one of them needs.
CREATE FUNCTION write_revisions(revisions json, contents bytea[])
RETURNS TABLE (place integer, workspace bigint, written_at timestamptz, bytes bigint)
LANGUAGE plpgsql AS $$
DECLARE
    r record;
BEGIN
    IF cardinality(contents) > 1 THEN
        SET LOCAL lock_timeout = '50ms';
    END IF;
    FOR r IN SELECT * FROM ROWS FROM (unnest(contents), json_to_recordset(revisions) AS (
        workspace bigint, item uuid, image bigint, version bigint,
        state text, origin text, corrected boolean, worked_on boolean, ocr_sha256 text,
        revision bigint, whole_at bigint, cause text, user_id bigint, author_name text,
        retyped uuid[], removals uuid[], lines json, correction_distance integer)) WITH ORDINALITY AS given (content)
    LOOP
        UPDATE pages SET revision = r.revision, updated_at = now(), indexed = false, version = version + 1, state = r.state,
                         origin = r.origin, corrected = r.corrected, worked_on = r.worked_on, ocr_sha256 = r.ocr_sha256
        WHERE (workspace_id, image_id, version) = (r.workspace, r.image, r.version) AND item_id IS NOT DISTINCT FROM r.item;
        CONTINUE WHEN NOT FOUND;

        INSERT INTO page_revisions (workspace_id, item_id, image_id, revision, whole_at, content, cause, user_id, author_name, retyped)
        VALUES (r.workspace, r.item, r.image, r.revision, r.whole_at, r.content, r.cause, r.user_id, r.author_name, r.retyped);

        WITH written AS (
            INSERT INTO page_lines SELECT r.workspace, r.image, * FROM json_to_recordset(r.lines)
                AS (key uuid, next uuid, x integer, y integer, width integer, height integer, text text, hints text)
            ON CONFLICT (image_id, key) DO UPDATE SET (next, x, y, width, height, text, hints) =
                (excluded.next, excluded.x, excluded.y, excluded.width, excluded.height, excluded.text, excluded.hints)
            RETURNING octet_length(text) - coalesce(
                (SELECT octet_length(text) FROM page_lines was WHERE (was.image_id, was.key) = (r.image, page_lines.key)), 0) AS growth)
        SELECT octet_length(r.content) + coalesce(sum(growth), 0) INTO bytes FROM written;

        IF r.removals <> '{}' THEN
            WITH removed AS (
                DELETE FROM page_lines WHERE (workspace_id, image_id) = (r.workspace, r.image) AND key = ANY (r.removals)
                RETURNING text)
            SELECT bytes - coalesce(sum(octet_length(text)), 0) INTO bytes FROM removed;
        END IF;
        IF r.correction_distance IS NOT NULL THEN
            UPDATE current_ocr_runs SET correction_distance = r.correction_distance
            WHERE (workspace_id, item_id, image_id) = (r.workspace, r.item, r.image)
              AND correction_distance IS DISTINCT FROM r.correction_distance;
        END IF;

        place := r.ordinality;
        workspace := r.workspace;
        written_at := now();
        RETURN NEXT;
    END LOOP;
END $$;
