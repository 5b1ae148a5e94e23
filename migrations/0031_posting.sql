-- Locks the ledger row, and writes usage, events and their webhook deliveries. A webhook that names no kinds gets those in
-- `by_default`. It fails with the code SQ001 if the database's bytes grow past `most_bytes`, which may be null.
CREATE FUNCTION post_to_ledger(
    workspace bigint, more_upload_bytes bigint, more_database_bytes bigint, more_items bigint, more_images bigint,
    more_jobs bigint, new_events jsonb, by_default text[], most_bytes bigint,
    OUT upload_bytes bigint, OUT database_bytes bigint, OUT items bigint, OUT images bigint, OUT active_jobs bigint,
    OUT deliveries boolean)
LANGUAGE plpgsql AS $$
DECLARE
    added integer := jsonb_array_length(new_events);
    before bigint;
BEGIN
    LOOP
        UPDATE ledgers l SET
            upload_bytes = l.upload_bytes + more_upload_bytes, database_bytes = l.database_bytes + more_database_bytes,
            items = l.items + more_items, images = l.images + more_images, active_jobs = l.active_jobs + more_jobs,
            event_cursor = l.event_cursor + added
        WHERE workspace_id = workspace
        RETURNING l.upload_bytes, l.database_bytes, l.items, l.images, l.active_jobs, l.event_cursor - added
        INTO upload_bytes, database_bytes, items, images, active_jobs, before;
        EXIT WHEN FOUND;
        INSERT INTO ledgers VALUES (workspace, 0, 0, 0, 0, 0, 0) ON CONFLICT DO NOTHING;
    END LOOP;
    IF more_database_bytes > 0 AND database_bytes > most_bytes THEN
        RAISE 'the workspace is full' USING ERRCODE = 'SQ001';
    END IF;

    INSERT INTO events (workspace_id, cursor, kind, item_id, image_id, revision, data)
    SELECT workspace, before + e.ordinality, e.kind, e.item_id, e.image_id, e.revision, e.data
    FROM ROWS FROM (jsonb_to_recordset(new_events)
        AS (kind text, item_id uuid, image_id bigint, revision bigint, data jsonb)) WITH ORDINALITY e;

    deliveries := added > 0 AND EXISTS (SELECT FROM webhooks WHERE workspace_id = workspace);
    IF deliveries THEN
        INSERT INTO intents (kind, workspace_id, lane, subject)
        SELECT 'webhook', workspace, w.id::text, w.id || ':' || (before + e.ordinality)
        FROM ROWS FROM (jsonb_to_recordset(new_events) AS (kind text)) WITH ORDINALITY e
        JOIN webhooks w ON w.workspace_id = workspace
            AND e.kind = ANY (CASE WHEN w.event_types = '{}' THEN by_default ELSE w.event_types END)
        ORDER BY e.ordinality;
        deliveries := FOUND;
    END IF;
END $$;
