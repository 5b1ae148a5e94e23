-- Set by a restore, until the operator has seen what it brought back.
ALTER TABLE deployment ADD paused boolean NOT NULL DEFAULT false;
