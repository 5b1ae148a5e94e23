//! How a project wants its pages transcribed: a text for a collection, or for the whole workspace.
//!
//! A text outlives the items of its collection, which may only be on their way to another name.

use scribe_domain::{Author, CollectionPath, WorkspaceId, limits::WORKSPACE_RECORDS};
use sqlx::PgExecutor;

use crate::{Result, Store, Timestamp, identity::workspaces};

pub struct Guidelines {
    pub revision: i64,
    pub collection: CollectionPath,
    pub text: String,
    pub author_name: String,
    pub updated_at: Timestamp,
}

pub enum Saved {
    Applied(Option<Guidelines>),
    Stale,
    Full,
}

/// All of a workspace's, or those that hold in one collection. Each comes after those of the collections above it.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    holding_in: Option<&CollectionPath>,
) -> Result<Vec<Guidelines>> {
    let found = sqlx::query_as!(
        Guidelines,
        r#"SELECT revision, collection, text, author_name, updated_at FROM guidelines
           WHERE workspace_id = $1 AND ($2::text IS NULL OR in_collection($2, collection))
           ORDER BY collection COLLATE "C""#,
        workspace.0,
        holding_in.map(CollectionPath::as_str)
    );
    Ok(found.fetch_all(db).await?)
}

/// Replaces the text at `expected_revision`, which is 0 where there is none. An empty text removes it.
pub async fn save(
    store: &Store,
    workspace: WorkspaceId,
    collection: &CollectionPath,
    expected_revision: i64,
    text: &str,
    author: &Author,
) -> Result<Saved> {
    let mut tx = store.begin().await?;
    workspaces::lock(&mut tx, workspace).await?;
    let mut all = list(&mut *tx, workspace, None).await?;
    let present = all.iter().position(|it| it.collection == *collection);
    let present = present.map(|place| all.remove(place));
    // So that a save whose answer was lost can be repeated.
    if present.as_ref().map_or("", |it| &it.text) == text {
        return Ok(Saved::Applied(present));
    }
    if present.map_or(0, |it| it.revision) != expected_revision {
        return Ok(Saved::Stale);
    }
    if all.len() >= WORKSPACE_RECORDS as usize {
        return Ok(Saved::Full);
    }
    let saved = sqlx::query_as!(
        Guidelines,
        "WITH earlier AS (DELETE FROM guidelines WHERE workspace_id = $1 AND collection = $2)
         INSERT INTO guidelines (workspace_id, collection, text, author_name) SELECT $1, $2, $3, $4 WHERE $3 <> ''
         RETURNING revision, collection, text, author_name, updated_at",
        workspace.0,
        collection.as_str(),
        text,
        author.name
    );
    let saved = saved.fetch_optional(&mut *tx).await?;
    tx.commit().await?;
    Ok(Saved::Applied(saved))
}
