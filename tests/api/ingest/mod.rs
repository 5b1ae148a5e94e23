//! Ingest by address, quotas, deletion and cleanup.

mod kills;
mod manifests;
mod single;
mod storage;
mod upkeep;
