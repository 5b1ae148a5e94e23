CREATE TABLE contexts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Both are null for a system context, which every workspace reads and none changes.
    workspace_id bigint,
    user_id bigint,
    name text NOT NULL,
    description text NOT NULL,
    is_default boolean NOT NULL,
    models jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (workspace_id, name)
);
CREATE UNIQUE INDEX one_default_context ON contexts (coalesce(workspace_id, 0)) WHERE is_default;

INSERT INTO contexts (name, description, is_default, models) VALUES (
    'tesseract',
    'Tesseract finds the lines and reads them. For clean print.',
    true,
    '{"segmentation_model": "tesseract", "transcription_provider": "tesseract", "transcription_model": "tesseract",
      "temperature": null, "system_prompt": "", "document_type": "generic", "languages": []}'
);

CREATE TABLE selection_rules (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    context_id bigint NOT NULL,
    priority integer NOT NULL,
    conditions jsonb NOT NULL
);
CREATE INDEX selection_rules_of_workspace ON selection_rules (workspace_id);

-- One row for each request to a provider. It holds no text of a document, a prompt or an answer.
CREATE TABLE provider_audits (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    -- The OCR run that the call was made for, which exists only if its work was committed.
    run_id uuid,
    context_id bigint NOT NULL,
    provider text NOT NULL,
    model text NOT NULL,
    operation text NOT NULL,
    http_status integer,
    failure text,
    duration_ms bigint NOT NULL,
    input_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    thought_tokens bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX provider_audits_of_item ON provider_audits (item_id, id);
CREATE INDEX provider_audits_by_age ON provider_audits USING brin (created_at);

-- What a context has cost a workspace. It outlasts the audits that it sums.
CREATE TABLE context_tokens (
    workspace_id bigint NOT NULL,
    context_id bigint NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    thought bigint NOT NULL,
    PRIMARY KEY (workspace_id, context_id)
);

-- What a job has already paid for: first its page, then groups of finished lines. A job's first row replaces those of
-- the image's earlier jobs, and its commit removes them all.
CREATE TABLE job_checkpoints (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    job_id bigint NOT NULL,
    content bytea NOT NULL
);
CREATE INDEX job_checkpoints_of_image ON job_checkpoints (item_id, image_id);
