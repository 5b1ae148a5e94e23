-- Counts the changes that can end a credential early. An open stream checks its own again only when this has moved, so
-- a thousand streams cost no more queries than one.
CREATE TABLE revocations (count bigint NOT NULL);
INSERT INTO revocations VALUES (0);

CREATE FUNCTION count_revocation() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE revocations SET count = count + 1;
    RETURN NULL;
END $$;

-- At commit, so that this row is the last that a transaction locks.
CREATE CONSTRAINT TRIGGER revoked AFTER UPDATE OR DELETE ON api_keys INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION count_revocation();
CREATE CONSTRAINT TRIGGER revoked AFTER UPDATE OR DELETE ON sessions INITIALLY DEFERRED
    FOR EACH ROW WHEN (OLD.expires_at > now()) EXECUTE FUNCTION count_revocation();
CREATE CONSTRAINT TRIGGER revoked AFTER DELETE ON memberships INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION count_revocation();
CREATE CONSTRAINT TRIGGER revoked AFTER UPDATE ON users INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.disabled) EXECUTE FUNCTION count_revocation();
