-- The lines whose text a person's save changed. Null for other revisions, and for those from before this column.
ALTER TABLE page_revisions ADD retyped uuid[];

-- That a person gave a page a state in a week.
CREATE TABLE page_reviews (
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    week date NOT NULL,
    user_id bigint NOT NULL,
    state text NOT NULL,
    PRIMARY KEY (image_id, week, user_id, state)
);
INSERT INTO page_reviews
SELECT workspace_id, item_id, image_id, date_trunc('week', (review ->> 'created_at')::timestamptz AT TIME ZONE 'UTC'),
       (review #>> '{author,userId}')::bigint, review ->> 'state'
FROM pages WHERE review #>> '{author,userId}' IS NOT NULL;

CREATE INDEX pages_returned ON pages (workspace_id) WHERE review ->> 'state' = 'in_progress';
