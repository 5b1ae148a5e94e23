use anyhow::Context;
use scribe_store::{Store, blobs::Blobs};

use crate::{
    auth::{self, Installation, Keyring},
    postgres::Postgres,
    settings::Settings,
};

/// The database and blobs of a deployment, migrated and checked against the secret key.
pub struct Storage {
    pub store: Store,
    pub keyring: Keyring,
    pub installation: Installation,
    /// `None` with `database.url`.
    pub postgres: Option<Postgres>,
}

/// What to do about a private database.
#[derive(Clone, Copy)]
pub enum Access {
    /// Run it, and create it if need be.
    Own,
    /// Use it whether or not a server runs it.
    Visit,
}

impl Storage {
    pub async fn open(settings: &Settings, access: Access) -> anyhow::Result<Self> {
        let data = settings.data_dir()?;
        let (url, postgres) = match &settings.database.url {
            Some(url) => (url.clone(), None),
            None => {
                let postgres = match access {
                    Access::Own => Postgres::start(&data).await?,
                    Access::Visit => Postgres::join_or_start(&data).await?,
                };
                (postgres.url(), Some(postgres))
            }
        };
        let keyring = auth::open_keyring(&settings.auth, postgres.as_ref().map(|_| &*data))?;
        let blobs = Blobs::open(&settings.blobs, &data)?;
        let store =
            Store::open(&url, &settings.database, blobs, settings.quota).await.context("cannot open the store")?;
        let installation = auth::bootstrap(&store, &keyring, &settings.auth).await?;
        Ok(Self { store, keyring, installation, postgres })
    }

    pub async fn close(self) {
        // A connection that is stuck must not keep the process alive.
        let _ = tokio::time::timeout(std::time::Duration::from_secs(5), self.store.close()).await;
        if let Some(postgres) = self.postgres {
            postgres.stop().await;
        }
    }
}
