//! `scribe admin`: tasks that go straight to the store, whether or not a server runs.

mod backup;
mod check;
mod key;
mod lost_key;
mod upkeep;
mod user;

use scribe_imaging::Imaging;

use crate::{
    client_file::ClientFile,
    serve::{Access, Storage, local_url},
    settings::{Location, Settings},
};

/// An operator's tasks
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Task(Task),
    /// Copy the database, the uploads and the secret key to a folder, while the service runs or not
    Backup(backup::Backup),
    /// Fill an empty data folder, or an empty database and blob store, from a backup
    Restore(backup::Restore),
    /// Go on with a new secret key after the old one was lost. Provider secrets and webhooks must be entered again
    LostKey(lost_key::Args),
}

// What needs an open store, and so migrates it.
#[derive(clap::Subcommand)]
enum Task {
    /// Add, list and disable users, and make set-password links
    User(user::Args),
    /// Make, list and revoke API keys
    Key(key::Args),
    /// Look for drift between rows, counters and blobs, and show work that has used up its attempts
    Check {
        /// Also read every upload, and compare it with its digest
        #[arg(long)]
        contents: bool,
    },
    /// Make the previews again that are missing
    Previews,
    /// Queue again the jobs, deliveries and removals that have used up their attempts
    Retry,
    /// After a restore: list the publications, keys, members and webhooks that come back, and end the pause
    Reopen {
        /// Only list them
        #[arg(long)]
        dry_run: bool,
    },
    /// Make the search index again, from the pages
    Reindex,
    /// Send everything that is published to Triplet again
    Mirror {
        /// Also remove from Triplet every page that is not published
        #[arg(long)]
        all: bool,
    },
}

impl Args {
    pub async fn run(self) -> anyhow::Result<()> {
        let settings = self.location.settings()?;
        let task = match self.command {
            Command::Backup(args) => return args.run(&settings).await,
            Command::Restore(args) => return args.run(&settings).await,
            Command::LostKey(args) => return args.run(&settings).await,
            Command::Task(task) => task,
        };
        let storage = Storage::open(&settings, Access::Visit).await?;
        let outcome = task.run(&settings, &storage).await;
        storage.close().await;
        outcome
    }
}

impl Task {
    async fn run(self, settings: &Settings, storage: &Storage) -> anyhow::Result<()> {
        let Storage {
            store,
            installation,
            ..
        } = storage;
        match self {
            Self::User(args) => args.run(store, installation, &public_url(settings)?).await,
            Self::Key(args) => args.run(store, installation).await,
            Self::Reopen { dry_run } => upkeep::reopen(store, dry_run).await,
            Self::Check { contents } => check::check(store, contents).await,
            Self::Previews => check::previews(store, &Imaging::new(settings.images.limits())).await,
            Self::Reindex => upkeep::reindex(store, &public_url(settings)?).await,
            Self::Retry => upkeep::retry(settings, storage, &public_url(settings)?).await,
            Self::Mirror { all } => upkeep::mirror(store, all).await,
        }
    }
}

/// Without the setting, where the data folder's server last listened.
fn public_url(settings: &Settings) -> anyhow::Result<url::Url> {
    match (
        &settings.public_url,
        ClientFile::read(&settings.data_dir()?)?,
    ) {
        (Some(url), _) => Ok(url.clone()),
        (None, Some(client)) => Ok(client.url.parse()?),
        (None, None) => local_url(settings.listen_address()),
    }
}
