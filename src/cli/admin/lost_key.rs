//! `scribe admin lost-key`

use anyhow::{Context, ensure};
use scribe_store::{Store, blobs::Blobs, identity::installation};

use crate::{
    auth::{self, Keyring},
    cli::client::printable,
    serve::{Access, Database},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// Delete what only the old key could read. Without this it is only listed
    #[arg(long)]
    delete_secrets: bool,
}

impl Args {
    pub async fn run(self, settings: &Settings) -> anyhow::Result<()> {
        let database = Database::reach(settings, Access::Own).await?;
        let outcome = self.adopt(settings, &database).await;
        database.close().await;
        outcome
    }

    async fn adopt(self, settings: &Settings, database: &Database) -> anyhow::Result<()> {
        let keyring = Keyring::new(&auth::secret_key(&settings.auth, database.data())?)?;
        let blobs = Blobs::open(&settings.blobs, &settings.data_dir()?)?;
        let store = Store::open(
            &database.direct_url,
            &settings.database,
            blobs,
            settings.quota,
        )
        .await?;
        let mut tx = store.begin().await?;
        installation::lock(&mut tx).await?;
        let known = installation::get(&mut *tx)
            .await?
            .context("the store has never been started")?;
        ensure!(
            known.key_id != keyring.id(),
            "the secret key is the store's own, so nothing is lost"
        );
        let secrets = installation::change_key(&mut tx, &keyring.id()).await?;
        for lost in &secrets {
            println!("{}", printable(lost));
        }
        ensure!(
            self.delete_secrets || secrets.is_empty(),
            "nothing was changed. Every backup holds the old key; if there is none, run this with --delete-secrets"
        );
        tx.commit().await?;
        eprintln!(
            "The store has the new key. Secrets and webhooks to enter again: {}.",
            secrets.len()
        );
        Ok(())
    }
}
