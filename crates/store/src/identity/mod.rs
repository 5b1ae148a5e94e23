//! Users, workspaces and credentials.
