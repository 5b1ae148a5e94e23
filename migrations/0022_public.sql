-- Only what was meant is public.

-- An image's clean copy is not stored: it is the upload with `patches` applied.
ALTER TABLE uploads
    -- The upload's own name if it has nothing to remove. Null until it has been looked at.
    ADD public_name text UNIQUE,
    ADD patches jsonb;
INSERT INTO intents (kind, workspace_id, lane, subject)
SELECT 'clean_copy', workspace_id, name, name FROM uploads
WHERE name IN (SELECT name FROM named_uploads WHERE is_image)
ORDER BY name IN (SELECT upload_name FROM published_images WHERE upload_name IS NOT NULL) DESC;

-- The free fields that a workspace publishes beside Dublin Core's, in lower case. Those that are public now stay so.
CREATE TABLE public_fields (
    workspace_id bigint NOT NULL,
    label text NOT NULL,
    PRIMARY KEY (workspace_id, label)
);
INSERT INTO public_fields
SELECT DISTINCT workspace_id, lower(field ->> 'label')
FROM items i, jsonb_array_elements(nullif(record, '')::jsonb -> 'fields') AS field
WHERE EXISTS (SELECT FROM publications WHERE item_id = i.id);

-- The collections that are named in public. At most one row for a path, kept so under the workspace's lock.
CREATE TABLE public_collections (
    workspace_id bigint NOT NULL,
    path text NOT NULL,
    -- The path, but with a random name in place of the private collections above it.
    address text NOT NULL
);
CREATE INDEX public_collections_by_path ON public_collections USING hash (path);
CREATE INDEX public_collections_of_workspace ON public_collections (workspace_id);
INSERT INTO public_collections
SELECT DISTINCT workspace_id, path, path
FROM items i, string_to_array(collection, '/') AS names, generate_series(1, cardinality(names)) AS depth,
    array_to_string(names[:depth], '/') AS path
WHERE EXISTS (SELECT FROM publications WHERE item_id = i.id);

-- When either of the two last changed. It is part of the version of every item's public resources.
ALTER TABLE workspaces ADD public_changed_at timestamptz NOT NULL DEFAULT now();

-- So that the public address of a replaced image leads to its successor too.
ALTER TABLE retired_files ADD public_name text;
CREATE INDEX retired_files_by_public_name ON retired_files (public_name);
