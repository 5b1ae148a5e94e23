use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::Context;
use scribe_store::{
    Store,
    blobs::Blobs,
    schema::{self, Schema, Unusable},
};
use secrecy::SecretString;

use crate::{
    auth::{self, Installation, Keyring},
    backup,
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

/// A deployment's database, as it is: nothing has been asked of it yet.
pub struct Database {
    url: String,
    /// Without a pooler.
    pub direct_url: String,
    /// With its data folder. `None` with `database.url`.
    private: Option<(Postgres, PathBuf)>,
}

impl Database {
    pub async fn reach(settings: &Settings, access: Access) -> anyhow::Result<Self> {
        if let Some(url) = settings.database.url.clone() {
            let direct_url = settings
                .database
                .direct_url
                .clone()
                .unwrap_or_else(|| url.clone());
            return Ok(Self {
                url,
                direct_url,
                private: None,
            });
        }
        let data = settings.data_dir()?;
        let postgres = match access {
            Access::Own => Postgres::start(&data).await?,
            Access::Visit => Postgres::join_or_start(&data).await?,
        };
        Ok(Self {
            url: postgres.url(),
            direct_url: postgres.url(),
            private: Some((postgres, data)),
        })
    }

    /// The folder of a private database.
    pub fn data(&self) -> Option<&Path> {
        self.private.as_ref().map(|(_, data)| &**data)
    }

    fn may_be_in_use(&self) -> bool {
        self.private
            .as_ref()
            .is_none_or(|(postgres, _)| postgres.is_joined())
    }

    pub async fn close(self) {
        if let Some((postgres, _)) = self.private {
            postgres.stop().await;
        }
    }
}

impl Storage {
    pub async fn open(settings: &Settings, access: Access) -> anyhow::Result<Self> {
        let database = Database::reach(settings, access).await?;
        if matches!(access, Access::Visit) && database.may_be_in_use() {
            let version = async { Schema::lock(&database.direct_url).await?.version().await };
            let version = version.await.context("cannot open the store")?;
            anyhow::ensure!(
                version == 0 || version == schema::newest(),
                "the store is an earlier release's, whose servers may still be running; stop them, and start \
                 `scribe serve` of this release first"
            );
        }
        Self::over(database, settings).await
    }

    pub async fn over(database: Database, settings: &Settings) -> anyhow::Result<Self> {
        let secret_key = auth::secret_key(&settings.auth, database.data())?;
        let keyring = Keyring::new(&secret_key)?;
        let blobs = Blobs::open(&settings.blobs, &settings.data_dir()?)?;
        if let Some(data) = database.data() {
            upgrade(&database.direct_url, data, &secret_key)
                .await
                .context("cannot open the store")?;
        }
        let store = Store::open(&database.url, &settings.database, blobs, settings.quota).await;
        let store = store.context("cannot open the store")?;
        let installation = auth::bootstrap(&store, &keyring, &settings.auth).await?;
        Ok(Self {
            store,
            keyring,
            installation,
            postgres: database.private.map(|(postgres, _)| postgres),
        })
    }

    pub async fn close(self) {
        // A connection that is stuck must not keep the process alive.
        let _ = tokio::time::timeout(std::time::Duration::from_secs(5), self.store.close()).await;
        if let Some(postgres) = self.postgres {
            postgres.stop().await;
        }
    }
}

/// Nobody else looks after a private database, so it is dumped before it is migrated. Each schema has a folder of its
/// own, so that starting again after an upgrade that failed half way cannot displace the dump from before it.
async fn upgrade(url: &str, data: &Path, secret_key: &SecretString) -> anyhow::Result<()> {
    let dump_of = |version| data.join(format!("before-upgrade-{version}"));
    let mut schema = Schema::lock(url).await?;
    let version = match schema.version().await {
        Err(scribe_store::Error::Unusable(newer @ Unusable::Newer { .. }))
            if dump_of(schema::newest()).exists() =>
        {
            anyhow::bail!(
                "{newer}. To go back and lose what was done since, stop Scribe, move {} aside and run \
                 `scribe admin restore --database-only {}`",
                data.join("postgres").display(),
                dump_of(schema::newest()).display()
            )
        }
        version => version?,
    };
    if version < schema::newest() && schema.is_set_up().await? {
        tracing::info!(
            from = version,
            to = schema::newest(),
            "dumping the database before its upgrade"
        );
        let (source, folder) = (
            backup::Source {
                url,
                secret_key,
                blobs: None,
            },
            dump_of(version),
        );
        let dumped = backup::take(source, &folder, Some(NonZeroUsize::MIN)).await;
        dumped.context("the database was not upgraded, because it could not be dumped first")?;
    }
    Ok(schema.migrate().await?)
}
