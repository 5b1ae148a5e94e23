-- Derived from `page_lines`, a moment after each save: the terms under which a page is found. A page that is not
-- `indexed` is read by every search instead, so a search never misses a save.
CREATE TABLE page_terms (
    image_id bigint PRIMARY KEY,
    workspace_id bigint NOT NULL,
    item_id uuid NOT NULL,
    terms tsvector NOT NULL
);
ALTER TABLE page_terms ALTER terms SET STORAGE EXTERNAL;
CREATE INDEX page_terms_in_order ON page_terms (workspace_id, image_id);
-- Every search reads the pending list whole.
CREATE INDEX page_terms_by_term ON page_terms USING gin (terms) WITH (gin_pending_list_limit = 1024);

ALTER TABLE pages ADD indexed boolean NOT NULL DEFAULT false;
CREATE INDEX pages_to_index ON pages (workspace_id, image_id) WHERE NOT indexed;
