-- The public site.

CREATE TABLE sites (
    workspace_id bigint PRIMARY KEY,
    is_open boolean NOT NULL DEFAULT false,
    title text NOT NULL DEFAULT '',
    introduction text NOT NULL DEFAULT '',
    contact text NOT NULL DEFAULT '',
    -- An image without metadata, or empty.
    logo bytea NOT NULL DEFAULT ''
);

-- What readers are told of a page's text.
CREATE FUNCTION text_status(state text, origin text, corrected boolean) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN CASE
        WHEN state IN ('approved', 'blank') THEN 'checked'
        WHEN state = 'needs_review' OR corrected OR origin = 'imported_work' THEN 'corrected'
        WHEN origin = 'imported_unknown' THEN 'unknown'
        ELSE 'draft' END;

-- Each revision that has been public since its page was last withdrawn. Its text is in the page's history.
CREATE TABLE public_revisions (
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    revision bigint NOT NULL,
    published_at timestamptz NOT NULL,
    status text NOT NULL,
    PRIMARY KEY (image_id, revision)
);
INSERT INTO public_revisions
SELECT abs(b.workspace_id), b.item_id, b.image_id, b.revision, b.published_at, CASE
    WHEN p.revision = b.revision THEN text_status(p.state, p.origin, p.corrected)
    WHEN (p.review ->> 'revision')::bigint = b.revision AND p.review ->> 'state' IN ('approved', 'blank') THEN 'checked'
    ELSE 'unknown' END
FROM publications b JOIN pages p USING (image_id);
