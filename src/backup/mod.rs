//! Backups of the database, the blobs and the secret key, in a folder that holds any number of them.
//!
//! | In the folder | Is |
//! |---|---|
//! | `scribe-backups` | Marks the folder, and is locked by whoever uses it. |
//! | `<number>-<time>/` | One backup: `manifest.json`, `secret.key`, `uploads.txt`, and a `.zst` for each table. |
//! | `blobs/<xx>/<name>/` | One upload, shared by all the backups that list it. |
//! | `unfinished/` | What is being written. The next backup empties it. |
//!
//! A backup or an upload gets its name in one step, once its files and their checksums are on disk, and never changes
//! after that. So an interruption spoils nothing, and an upload that is there need not be copied again.

mod backup_root;
mod restore;
mod sealed;
mod snapshot;
mod take;
mod upload_list;

use anyhow::Context;
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::ProgressBar;
pub use restore::{Restore, restore};
use scribe_domain::UploadName;
pub use snapshot::Snapshot;
pub use take::{Source, take};

/// Uploads that are copied or checked at once.
const AT_ONCE: usize = 8;

/// Runs `work` for each upload, on threads where it may block, and gathers what it answers.
async fn for_each_upload<T, F>(
    names: &[UploadName],
    work: impl Fn(UploadName) -> F,
) -> anyhow::Result<Vec<T>>
where
    T: Send + 'static,
    F: Future<Output = anyhow::Result<T>> + Send + 'static,
{
    let progress = ProgressBar::new(names.len() as u64);
    let outcomes = stream::iter(names).map(|name| {
        let (work, runtime) = (work(name.clone()), tokio::runtime::Handle::current());
        let running = tokio::task::spawn_blocking(move || runtime.block_on(work));
        async move {
            running
                .await?
                .with_context(|| format!("cannot copy or read the upload {name}"))
        }
    });
    let outcomes = outcomes
        .buffered(AT_ONCE)
        .inspect(|_| progress.inc(1))
        .try_collect()
        .await;
    progress.finish_and_clear();
    outcomes
}
