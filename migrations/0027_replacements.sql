-- What one replacement across pages did to one of them. It is only ever read with its page.
CREATE TABLE replaced_pages (
    workspace_id bigint NOT NULL,
    replacement_id uuid NOT NULL,
    item_id uuid NOT NULL,
    image_id bigint NOT NULL,
    -- The revision that it made. The text before and after is in the page's history.
    revision bigint NOT NULL,
    find text NOT NULL,
    replace_with text NOT NULL,
    -- For each match, its line and where it stood before and afterwards.
    substitutions jsonb NOT NULL,
    -- How the page stood before.
    state text NOT NULL,
    corrected boolean NOT NULL,
    worked_on boolean NOT NULL,
    -- How many matches an undo took back. Null until then.
    restored integer,
    PRIMARY KEY (workspace_id, replacement_id, image_id)
);
CREATE INDEX replaced_pages_of_image ON replaced_pages (image_id);
