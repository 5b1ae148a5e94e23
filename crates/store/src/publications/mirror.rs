//! Intents to mirror. Its lane names the subject: whoever runs it copies what is public then, or removes the copy.

use std::{fmt, str::FromStr, time::Duration};

use scribe_domain::{ImageId, IntentKind, ItemId, MalformedId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{
    Result, Transaction,
    intents::{self, Intent},
};

/// The owner of some public resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Its manifest.
    Item(ItemId),
    /// Its page, Canvas and manifest.
    Image(ImageId),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item(item) => item.fmt(f),
            Self::Image(image) => write!(f, "image_{image}"),
        }
    }
}

impl FromStr for Subject {
    type Err = MalformedId;

    fn from_str(subject: &str) -> Result<Self, MalformedId> {
        match subject.strip_prefix("image_") {
            Some(image) => image
                .parse()
                .map(|image| Self::Image(ImageId(image)))
                .map_err(|_| MalformedId),
            None => subject.parse().map(Self::Item),
        }
    }
}

pub async fn mirror_subjects(
    tx: &mut Transaction,
    subjects: impl IntoIterator<Item = Subject>,
) -> Result<()> {
    let work: Vec<_> = subjects
        .into_iter()
        .map(|subject| (subject.to_string(), subject.to_string()))
        .collect();
    tx.changed_public = true;
    intents::enqueue(tx, IntentKind::Mirror, &work, Duration::ZERO).await
}

/// Promises to run the subject of `intent` again after `delay`, whatever becomes of this run. Answers the name under
/// which that can be withdrawn.
pub async fn look_again(
    tx: &mut Transaction,
    intent: &Intent,
    cause: impl fmt::Display,
    delay: Duration,
) -> Result<String> {
    let name = format!("{} after {cause}", intent.lane);
    intents::enqueue(
        tx,
        IntentKind::Mirror,
        &[(intent.lane.clone(), name.clone())],
        delay,
    )
    .await?;
    Ok(name)
}

/// Promises to bring the mirror up to date for these images and their item's manifest. Call it once, after the writes.
pub(crate) async fn mirror_images(
    tx: &mut Transaction,
    item: ItemId,
    images: &[ImageId],
) -> Result<()> {
    if images.is_empty() {
        return Ok(());
    }
    mirror_subjects(
        tx,
        images
            .iter()
            .map(|&image| Subject::Image(image))
            .chain([Subject::Item(item)]),
    )
    .await
}

/// For a change that shows in an item's manifests, such as its name or the order of its pages.
pub async fn mirror_item(tx: &mut Transaction, item: ItemId) -> Result<()> {
    let published = sqlx::query_scalar!(
        "SELECT image_id FROM publications WHERE workspace_id = $1 AND item_id = $2",
        tx.workspace().0,
        item.0
    );
    let published = published.fetch_all(&mut **tx).await?;
    mirror_images(tx, item, &published).await
}

pub async fn workspaces_with_images(db: impl PgExecutor<'_>) -> Result<Vec<WorkspaceId>> {
    Ok(
        sqlx::query_scalar!("SELECT workspace_id FROM ledgers WHERE images > 0 ORDER BY 1")
            .fetch_all(db)
            .await?,
    )
}

/// Promises every published page of the workspace again, or with `unpublished` every page. Answers how many.
pub async fn mirror_again(tx: &mut Transaction, unpublished: bool) -> Result<usize> {
    let rows = sqlx::query!(
        "SELECT m.id, m.item_id FROM item_images m
         WHERE m.workspace_id = $1 AND ($2 OR EXISTS (SELECT FROM publications WHERE image_id = m.id))",
        tx.workspace().0,
        unpublished
    );
    let rows = rows.fetch_all(&mut **tx).await?;
    let subjects = rows
        .iter()
        .flat_map(|row| [Subject::Image(row.id), Subject::Item(row.item_id)]);
    mirror_subjects(tx, subjects.collect::<std::collections::HashSet<_>>()).await?;
    Ok(rows.len())
}

/// Orders the changes to what a workspace shows of all its items, and gives their public resources a new version.
pub(super) async fn lock_workspace(tx: &mut Transaction) -> Result<()> {
    sqlx::query!(
        "UPDATE workspaces SET public_changed_at = clock_timestamp() WHERE id = $1",
        tx.workspace().0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
