-- A file that is being split into its item's pages, or has been. Its intent's subject is the item's id.
CREATE TABLE documents (
    item_id uuid PRIMARY KEY,
    workspace_id bigint NOT NULL,
    -- Null once every page has been taken out.
    upload_name text UNIQUE,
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
