-- Lets the search for the next page pass over an item that has none to offer.
CREATE INDEX pages_unsettled ON pages (item_id, state) WHERE state NOT IN ('approved', 'blank');

-- Those of the workspaces whose last event is not the one given for them. While there is none, it looks again after
-- each pause, for as long as its patience lasts. The function is volatile, so each look sees the latest commits.
CREATE FUNCTION await_events(workspaces bigint[], known bigint[], pause_seconds float8, patience_seconds float8)
RETURNS TABLE (workspace bigint, head bigint) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    FOR look IN 0 .. floor(patience_seconds / pause_seconds) LOOP
        IF look > 0 THEN
            PERFORM pg_sleep(pause_seconds);
        END IF;
        RETURN QUERY SELECT workspace_id, event_cursor FROM unnest(workspaces, known) AS given (id, cursor)
            JOIN ledgers ON workspace_id = given.id WHERE event_cursor IS DISTINCT FROM given.cursor;
        EXIT WHEN FOUND;
    END LOOP;
END $$;
