-- A team that runs itself: join links and guidelines.

-- Lets people into a workspace for as long as the user who made it is an admin there.
CREATE TABLE join_links (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    user_id bigint NOT NULL,
    digest bytea NOT NULL UNIQUE,
    label text NOT NULL,
    role text NOT NULL,
    max_uses integer NOT NULL,
    uses integer NOT NULL DEFAULT 0,
    expires_at timestamptz NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX join_links_of_workspace ON join_links (workspace_id);

-- The person typed the address at a join link, and nobody has vouched that it is theirs.
ALTER TABLE users ADD email_unconfirmed boolean NOT NULL DEFAULT false;

-- At most one row for a collection, kept so under the workspace's lock: a path can be too long for an index.
CREATE TABLE guidelines (
    -- Each save replaces the row, so no two texts share a number.
    revision bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id bigint NOT NULL,
    collection text NOT NULL,
    text text NOT NULL,
    author_name text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX guidelines_of_workspace ON guidelines (workspace_id);
