-- A search reads pages item by item.
DROP INDEX pages_to_index;
CREATE INDEX pages_to_index ON pages (workspace_id, item_id) WHERE NOT indexed;
