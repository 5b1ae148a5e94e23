use scribe_domain::Resource;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the database could not be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error(transparent)]
    Unusable(#[from] Unusable),
    #[error("the database holds no Scribe store; check database.url, or run `scribe serve` first")]
    NoStore,
    /// A file of a dump.
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error("the blob store failed: {0}")]
    Blobs(#[from] object_store::Error),
    #[error(
        "the {scope} has no room left for {resource}; delete items that are no longer needed, \
         or ask the operator to raise quota.{scope}.{resource}"
    )]
    Quota {
        scope: &'static str,
        resource: Resource,
    },
    #[error(
        "the server's disk is nearly full, so it takes no new work; empty the trash, or ask the operator for more room"
    )]
    DiskFull,
    #[error("page {position} cannot be published: {cause}")]
    Unpublishable {
        position: i32,
        cause: scribe_document::page::PageError,
    },
    /// Names what could not be read, never its content.
    #[error("a stored {0} cannot be read")]
    Corrupt(&'static str),
    /// Of saves that went to the database together.
    #[error(transparent)]
    Shared(std::sync::Arc<Error>),
}

/// Why this release leaves a database alone.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error(
        "it was written by a newer Scribe: its schema is {found}, and this release knows up to {known}. Install that \
         release again, or restore a backup from before the upgrade into an empty store with `scribe admin restore`"
    )]
    Newer { found: i64, known: i64 },
    #[error(
        "its migration {0} is not this release's; it was written by a modified Scribe, which alone can read it"
    )]
    Modified(i64),
    #[error(
        "the server is PostgreSQL {found}, and Scribe needs {needed} or later; upgrade it, or set database.url \
         to a newer one"
    )]
    OldPostgres { found: u32, needed: u32 },
    #[error("a restore into it has not finished; run the same `scribe admin restore` again")]
    HalfRestored,
}

impl Error {
    /// Whether waiting may help: something is down or restarting, or the transaction lost a race.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Database(sqlx::Error::Database(error)) => {
                // Connection, read-only as in a failover, idle for too long, rollback, resources, operator intervention.
                error.code().is_some_and(|code| {
                    ["08", "25006", "25P03", "40", "53", "57"]
                        .iter()
                        .any(|class| code.starts_with(class))
                })
            }
            Self::Database(error) => {
                use sqlx::Error::*;
                matches!(
                    error,
                    Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed
                )
            }
            Self::Shared(error) => error.is_transient(),
            Self::DiskFull => true,
            Self::Blobs(error) => !matches!(error, object_store::Error::NotFound { .. }),
            _ => false,
        }
    }
}
