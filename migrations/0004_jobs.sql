CREATE TABLE jobs (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    context jsonb NOT NULL,
    -- Whether the job finds the lines itself. Otherwise it reads those of the input revision.
    segments boolean NOT NULL,
    -- The outside services that it depends on, by the names that `outages` uses.
    needs text[] NOT NULL,
    input_revision bigint NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    attempt_count integer NOT NULL DEFAULT 0,
    max_attempts integer NOT NULL,
    run_at timestamptz NOT NULL DEFAULT now(),
    lease_token uuid,
    lease_expires_at timestamptz,
    total_segments integer NOT NULL DEFAULT 0,
    completed_segments integer NOT NULL DEFAULT 0,
    failed_segments integer NOT NULL DEFAULT 0,
    -- Annotations in their stored form: the line being read, and the last one finished.
    current_annotation text,
    last_annotation text,
    failure text,
    advice text,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_active_job_for_an_image ON jobs (image_id) WHERE status IN ('pending', 'running');
CREATE INDEX jobs_due ON jobs (workspace_id, run_at, id) WHERE status = 'pending';
CREATE INDEX jobs_leased ON jobs (lease_expires_at) WHERE status = 'running';
CREATE INDEX jobs_of_workspace ON jobs (workspace_id, id);
CREATE INDEX jobs_of_item ON jobs (item_id, image_id, id);

CREATE TABLE job_attempts (
    workspace_id bigint NOT NULL,
    job_id bigint NOT NULL,
    number integer NOT NULL,
    lease_owner text NOT NULL,
    outcome text NOT NULL DEFAULT 'running',
    failure text,
    result_revision bigint,
    started_at timestamptz NOT NULL DEFAULT now(),
    finished_at timestamptz,
    PRIMARY KEY (job_id, number)
);
CREATE INDEX job_attempts_by_turn ON job_attempts (workspace_id, started_at);

-- A service that is failing. No job that needs it is claimed before `probe_at`, and then only one.
-- It is kept by workspace because credentials, and so rate limits, are.
CREATE TABLE outages (
    workspace_id bigint NOT NULL,
    service text NOT NULL,
    failure text NOT NULL,
    failures integer NOT NULL DEFAULT 1,
    started_at timestamptz NOT NULL DEFAULT now(),
    probe_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (workspace_id, service)
);
