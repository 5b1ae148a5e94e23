use scribe_domain::Resource;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(#[from] sqlx::Error),
    #[error("the database could not be migrated: {0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error(transparent)]
    Unusable(#[from] crate::schema::Unusable),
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
    /// Names what could not be read, never its content.
    #[error("a stored {0} cannot be read")]
    Corrupt(&'static str),
}

impl Error {
    /// Whether waiting may help: something is down or restarting, or the transaction lost a race.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Database(sqlx::Error::Database(error)) => {
                // Connection, idle for too long, rollback, resources, operator intervention.
                error.code().is_some_and(|code| {
                    ["08", "25P03", "40", "53", "57"]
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
            Self::Blobs(error) => !matches!(error, object_store::Error::NotFound { .. }),
            _ => false,
        }
    }
}
