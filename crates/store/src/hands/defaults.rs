//! The hand that an item or a collection reads with, and whether it keeps learning.

use scribe_domain::{CollectionPath, HandId, ItemId, Selection, UserId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Result, Transaction, models_lock, selections};

/// The item's own, or else that of the nearest collection above it.
pub async fn nearest(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    item: Option<ItemId>,
    collection: &CollectionPath,
) -> Result<Option<HandId>> {
    let hand = sqlx::query_scalar!(
        r#"SELECT hand_id AS "hand: HandId" FROM hand_defaults
           WHERE workspace_id = $1 AND (hand_id IS NOT NULL OR wants_none)
             AND (selection = $2 OR starts_with(selection, 'collection:') AND in_collection($3, substr(selection, 12)))
           ORDER BY starts_with(selection, 'item:') DESC, length(selection) DESC LIMIT 1"#,
        workspace.0,
        item.map(|item| selections::key(&Selection::Item(item))),
        collection.as_str()
    );
    Ok(hand.fetch_optional(db).await?.flatten())
}

pub async fn set_hand(
    tx: &mut Transaction,
    selection: &Selection,
    hand: Option<HandId>,
) -> Result<()> {
    let key = make_row(tx, selection).await?;
    sqlx::query!(
        "UPDATE hand_defaults SET hand_id = $3, wants_none = $3::bigint IS NULL WHERE workspace_id = $1 AND selection = $2",
        tx.workspace().0,
        key,
        hand.map(|hand| hand.0)
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// In the name of `user`. `None` ends it.
pub async fn keep_learning(
    tx: &mut Transaction,
    selection: &Selection,
    user: Option<UserId>,
) -> Result<()> {
    let key = make_row(tx, selection).await?;
    sqlx::query!(
        "UPDATE hand_defaults SET user_id = $3 WHERE workspace_id = $1 AND selection = $2",
        tx.workspace().0,
        key,
        user.map(|user| user.0)
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

async fn make_row(tx: &mut Transaction, selection: &Selection) -> Result<String> {
    let (workspace, key) = (tx.workspace(), selections::key(selection));
    models_lock::take(&mut **tx, workspace).await?;
    sqlx::query!(
        "INSERT INTO hand_defaults (workspace_id, selection)
         SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM hand_defaults WHERE workspace_id = $1 AND selection = $2)",
        workspace.0, key
    ).execute(&mut **tx).await?;
    Ok(key)
}

pub struct Learner {
    pub workspace: WorkspaceId,
    pub selection: Selection,
    pub user: UserId,
}

/// The selections that keep learning, in one workspace or in all.
pub async fn learners(
    db: impl PgExecutor<'_>,
    workspace: Option<WorkspaceId>,
) -> Result<Vec<Learner>> {
    let rows = sqlx::query!(
        r#"SELECT workspace_id, selection, user_id AS "user!: UserId" FROM hand_defaults
           WHERE user_id IS NOT NULL AND coalesce($1, workspace_id) = workspace_id"#,
        workspace.map(|workspace| workspace.0)
    );
    let learners = rows.fetch_all(db).await?.into_iter().filter_map(|row| {
        Some(Learner {
            workspace: row.workspace_id.into(),
            selection: selections::from_key(&row.selection)?,
            user: row.user,
        })
    });
    Ok(learners.collect())
}
