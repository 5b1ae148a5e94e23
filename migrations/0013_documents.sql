-- A file that is being split into its item's pages, or has been. Its intent's subject is the item's id.
CREATE TABLE documents (
    item_id uuid PRIMARY KEY,
    workspace_id bigint NOT NULL,
    -- Null once every page has been taken out.
    upload_name text UNIQUE,
    -- Of the file, by which a later ingest finds it.
    sha256 text NOT NULL,
    author jsonb NOT NULL,
    context jsonb NOT NULL,
    keep_text boolean NOT NULL,
    pages integer NOT NULL,
    -- The fence: a page is committed together with this count, and only by whoever finds it one short.
    pages_done integer NOT NULL DEFAULT 0,
    pages_failed integer NOT NULL DEFAULT 0,
    warnings text[] NOT NULL,
    reservation_id uuid NOT NULL
);
CREATE INDEX documents_by_digest ON documents (workspace_id, sha256);
