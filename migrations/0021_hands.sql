-- Models that a workspace has learnt or uploaded.
CREATE TABLE hands (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    user_id bigint NOT NULL,
    name text NOT NULL,
    -- What it was learnt from: `item:<id>` or `collection:<path>`. It outlives both. Null for an upload.
    selection text,
    status text NOT NULL CHECK (status IN ('learning', 'ready', 'failed', 'canceled')),
    -- The model once it is ready, and before that the last checkpoint.
    upload_name text,
    context_id bigint,
    -- An uploaded hand that the learning starts from.
    start_id bigint,
    minutes double precision NOT NULL DEFAULT 0,
    progress real NOT NULL DEFAULT 0,
    error text NOT NULL DEFAULT '',
    pages integer NOT NULL DEFAULT 0,
    lines integer NOT NULL DEFAULT 0,
    exam jsonb,
    -- One of its pages has been removed, whose lines it still holds.
    outlives_page boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX hands_of_workspace ON hands (workspace_id, id);
CREATE INDEX hands_of_upload ON hands (upload_name);

-- The revisions that a hand learns from. An example quotes its page, and so goes with it.
CREATE TABLE hand_pages (
    hand_id bigint NOT NULL,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    revision bigint NOT NULL,
    left_out text,
    example jsonb,
    PRIMARY KEY (hand_id, image_id)
);
CREATE INDEX hand_pages_of_image ON hand_pages (image_id);

-- At most one row for a selection, kept so under the lock on the workspace's contexts: a path can be too long for an index.
CREATE TABLE hand_defaults (
    workspace_id bigint NOT NULL,
    selection text NOT NULL,
    hand_id bigint,
    -- Someone chose to have no hand here, whatever the collections above it have.
    wants_none boolean NOT NULL DEFAULT false,
    -- Who asked to keep learning. Null while nobody has.
    user_id bigint
);
CREATE INDEX hand_defaults_of_workspace ON hand_defaults (workspace_id);

-- The pages that may be learnt from, each at the revision that people vouched for.
CREATE VIEW lessons AS
SELECT p.workspace_id, p.item_id, p.image_id, CASE WHEN p.state = 'approved' THEN p.revision ELSE g.revision END AS revision
FROM pages p JOIN items i ON (i.workspace_id, i.id) = (p.workspace_id, p.item_id) LEFT JOIN ground_truth g USING (image_id)
WHERE (p.state = 'approved' OR g.image_id IS NOT NULL) AND p.withheld IS NULL AND i.withheld IS NULL;

CREATE OR REPLACE VIEW named_uploads AS
SELECT upload_name AS name, true AS is_image FROM item_images WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, true FROM publications WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, false FROM documents WHERE upload_name IS NOT NULL
UNION ALL SELECT upload_name, false FROM hands WHERE upload_name IS NOT NULL;
