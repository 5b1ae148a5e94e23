//! Files that are split into the pages of an item. The file is an upload like any other, until its last page is out.

use std::time::Duration;

use scribe_domain::{
    Author, ContextSnapshot, IntentKind, ItemId, ReservationId, UploadName, WorkspaceId,
};
use scribe_rules::Person;
use sqlx::{PgExecutor, types::Json};

use crate::{Result, Transaction, intents, ledger::Hold, uploads};

/// How long room is kept for the pages. After that, each is admitted as it comes.
const RESERVATION_LIFETIME: Duration = Duration::from_secs(24 * 3600);
/// Further failures are only counted.
const MAX_WARNINGS: i32 = 100;

pub struct NewDocument<'a> {
    pub item: ItemId,
    pub upload: &'a UploadName,
    pub sender: &'a Person,
    pub context: &'a ContextSnapshot,
    pub keep_text: bool,
    pub pages: i32,
    pub warnings: Vec<String>,
}

pub struct Document {
    pub item_id: ItemId,
    /// `None` once it has been split.
    pub upload_name: Option<UploadName>,
    pub author: Json<Author>,
    pub may_approve: bool,
    pub context: Json<ContextSnapshot>,
    pub keep_text: bool,
    pub pages: i32,
    pub pages_done: i32,
    pub pages_failed: i32,
    pub warnings: Vec<String>,
    pub reservation_id: ReservationId,
    /// Why the splitting last stopped, while that is so.
    pub trouble: Option<String>,
    pub is_parked: bool,
}

/// Promises to split it. On `false` its upload is already being removed, and the caller must roll back.
pub async fn create(tx: &mut Transaction, new: NewDocument<'_>) -> Result<bool> {
    if uploads::attach(tx, new.upload).await?.is_none() {
        return Ok(false);
    }
    let reservation = ReservationId::generate();
    sqlx::query!(
        "INSERT INTO documents (workspace_id, item_id, upload_name, author, context, keep_text, pages, warnings, reservation_id,
             sha256, may_approve)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        tx.workspace().0,
        new.item.0,
        new.upload.as_str(),
        Json(&new.sender.author) as _,
        Json(new.context) as _,
        new.keep_text,
        new.pages,
        &new.warnings[..new.warnings.len().min(MAX_WARNINGS as usize)],
        reservation.0,
        new.upload.sha256(), new.sender.may_approve
    )
    .execute(&mut **tx)
    .await?;
    split_the_rest(tx, new.item).await?;
    tx.reserve(
        reservation,
        Hold {
            images: new.pages.into(),
            ..Hold::default()
        },
        RESERVATION_LIFETIME,
    )
    .await?;
    Ok(true)
}

/// It comes to nothing for an item that has no pages left to split.
pub(crate) async fn split_the_rest(tx: &mut Transaction, item: ItemId) -> Result<()> {
    intents::enqueue(
        tx,
        IntentKind::SplitDocument,
        &[(item.to_string(), item.to_string())],
        Duration::ZERO,
    )
    .await
}

/// For the pages that these items' documents have yet to bring. It waits for a page that is being added.
pub async fn set_jobs_canceled(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    items: &[ItemId],
    canceled: bool,
) -> Result<()> {
    sqlx::query!(
        "UPDATE documents SET jobs_canceled = $3
         WHERE workspace_id = $1 AND item_id = ANY ($2) AND pages_done < pages AND jobs_canceled <> $3",
        workspace.0, items as _, canceled
    ).execute(db).await?;
    Ok(())
}

pub async fn jobs_are_canceled(tx: &mut Transaction, item: ItemId) -> Result<bool> {
    let canceled = sqlx::query_scalar!(
        "SELECT jobs_canceled FROM documents WHERE workspace_id = $1 AND item_id = $2",
        tx.workspace().0,
        item.0
    );
    Ok(canceled.fetch_one(&mut **tx).await?)
}

/// The oldest item that was made from a file with this digest, unless all its pages have been removed.
pub async fn find(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    sha256: &str,
) -> Result<Option<ItemId>> {
    let item = sqlx::query_scalar!(
        "SELECT item_id FROM documents d WHERE workspace_id = $1 AND sha256 = $2
             AND (pages_done < pages OR pages_failed = pages
                  OR EXISTS (SELECT FROM item_images WHERE workspace_id = $1 AND item_id = d.item_id))
         ORDER BY item_id LIMIT 1",
        workspace.0,
        sha256
    );
    Ok(item.fetch_optional(db).await?.map(ItemId))
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: ItemId,
) -> Result<Option<Document>> {
    let document = sqlx::query_as!(
        Document,
        r#"SELECT item_id, upload_name AS "upload_name: UploadName", author AS "author: _", context AS "context: _", keep_text,
                  may_approve, pages, pages_done, pages_failed, warnings, reservation_id,
                  CASE WHEN i.lease_token IS NULL THEN i.last_error END AS trouble, i.parked_at IS NOT NULL AS "is_parked!"
           FROM documents d LEFT JOIN intents i ON (i.kind, i.workspace_id, i.subject) = ('split_document', $1, $3)
           WHERE d.workspace_id = $1 AND item_id = $2"#,
        workspace.0,
        item.0,
        item.to_string()
    );
    Ok(document.fetch_optional(db).await?)
}

/// Counts the page after the first `done`, and with the last one gives up the file. The caller has locked the item.
/// On `false` another replica has been there first, and the caller must roll back.
pub async fn advance(
    tx: &mut Transaction,
    document: &Document,
    done: i32,
    failed: bool,
    warnings: &[String],
) -> Result<bool> {
    let advanced = sqlx::query!(
        "UPDATE documents SET pages_done = $3 + 1, pages_failed = pages_failed + $4::boolean::integer,
             warnings = (warnings || $5::text[])[:$6], upload_name = CASE WHEN $3 + 1 < pages THEN upload_name END
         WHERE workspace_id = $1 AND item_id = $2 AND pages_done = $3",
        tx.workspace().0,
        document.item_id.0,
        done,
        failed,
        warnings,
        MAX_WARNINGS
    );
    if advanced.execute(&mut **tx).await?.rows_affected() == 0 {
        return Ok(false);
    }
    tx.draw_on(document.reservation_id);
    if done + 1 == document.pages {
        uploads::discard(tx, document.upload_name.as_slice()).await?;
        tx.release(document.reservation_id);
    }
    Ok(true)
}
