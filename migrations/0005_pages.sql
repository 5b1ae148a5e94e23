-- The newest revision of each page. Every write about an image locks this row first.
CREATE TABLE pages (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    revision bigint NOT NULL,
    -- The stored form, compressed with zstd.
    content bytea NOT NULL,
    -- Whether a person has saved it.
    corrected boolean NOT NULL DEFAULT false,
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX pages_of_item ON pages (item_id, image_id);

-- One row for each revision, never changed. The newest page is in `pages`, and each row leads back one step from it.
CREATE TABLE page_revisions (
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    revision bigint NOT NULL,
    cause text NOT NULL,
    -- Null when no person made it.
    user_id bigint,
    author_name text,
    -- The revision before, compressed with zstd: whole, or as a delta from this one. Empty for the first.
    previous bytea NOT NULL,
    previous_is_whole boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (image_id, revision)
);

-- Derived from `pages`: each line that has text.
CREATE TABLE page_lines (
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    key uuid NOT NULL,
    text text NOT NULL,
    -- The key of the line after it. A position would change in every row when a line is added.
    next uuid,
    -- x, y, width and height.
    bounds bigint[] NOT NULL,
    PRIMARY KEY (image_id, key)
);

-- A model's or an OCR file's own result, never changed.
CREATE TABLE ocr_runs (
    id uuid PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    context_id bigint,
    provider text NOT NULL,
    model text NOT NULL,
    -- The page's revision when this became its baseline.
    revision bigint NOT NULL,
    content bytea NOT NULL,
    -- The same page with only its lines, which is all that a save reads.
    lines bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ocr_runs_of_image ON ocr_runs (image_id);
CREATE INDEX ocr_runs_of_context ON ocr_runs (workspace_id, context_id);

CREATE TABLE current_ocr_runs (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    run_id uuid NOT NULL,
    -- From the baseline to the page as a person last saved it. Null until someone has.
    correction_distance integer
) WITH (fillfactor = 80);

CREATE TABLE ground_truth (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    revision bigint NOT NULL,
    content bytea NOT NULL,
    -- The baseline when it was marked.
    run_id uuid,
    marked_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ground_truth_of_workspace ON ground_truth (workspace_id, item_id);

-- These are compressed already.
ALTER TABLE pages ALTER content SET STORAGE EXTERNAL;
ALTER TABLE page_revisions ALTER previous SET STORAGE EXTERNAL;
ALTER TABLE ocr_runs ALTER content SET STORAGE EXTERNAL, ALTER lines SET STORAGE EXTERNAL;
ALTER TABLE ground_truth ALTER content SET STORAGE EXTERNAL;
