//! The collections that are named in public: those that were published as collections.

use std::collections::{BTreeMap, BTreeSet};

use scribe_domain::{CollectionPath, ItemId, Selection, WorkspaceId};
use sqlx::PgExecutor;

use super::mirror::{lock_workspace, mirror_again};
use crate::{Error, Result, Transaction, selections};

/// The address of each, by its path.
pub async fn all(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
) -> Result<BTreeMap<CollectionPath, CollectionPath>> {
    let rows = sqlx::query!(
        r#"SELECT path AS "path: CollectionPath", address AS "address: CollectionPath" FROM public_collections
           WHERE workspace_id = $1"#,
        workspace.0
    );
    Ok(rows
        .fetch_all(db)
        .await?
        .into_iter()
        .map(|row| (row.path, row.address))
        .collect())
}

/// `top`, and the collections that lead from it to these places.
pub fn down_from<'a>(
    top: &CollectionPath,
    places: impl IntoIterator<Item = &'a CollectionPath>,
) -> BTreeSet<CollectionPath> {
    let way_down = |place: &'a CollectionPath| {
        std::iter::successors(Some(top.clone()), move |above| place.child_of(above))
    };
    places.into_iter().flat_map(way_down).collect()
}

/// Names a collection in public, with those that are below it now.
pub async fn name(tx: &mut Transaction, top: &CollectionPath) -> Result<()> {
    let workspace = tx.workspace();
    lock_workspace(tx).await?;
    let mut named = all(&mut **tx, workspace).await?;
    let items =
        selections::items(&mut **tx, workspace, &Selection::Collection(top.clone())).await?;
    let (mut paths, mut addresses) = (Vec::new(), Vec::new());
    // A collection sorts before those that are inside it.
    for path in down_from(top, items.iter().map(|item| &item.collection)) {
        if named.contains_key(&path) {
            continue;
        }
        let above = match (path.parent(), named.get(&path.parent())) {
            (_, Some(address)) => address.to_string(),
            (parent, None) if parent.is_top() => String::new(),
            _ => format!("{:08x}", uuid::Uuid::now_v7().as_u128() as u32),
        };
        let address: CollectionPath = format!("{above}/{}", path.name())
            .parse()
            .map_err(|_| Error::Corrupt("collection"))?;
        paths.push(path.to_string());
        addresses.push(address.to_string());
        named.insert(path, address);
    }
    if paths.is_empty() {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO public_collections SELECT $1, * FROM unnest($2::text[], $3::text[])",
        workspace.0,
        &paths,
        &addresses
    )
    .execute(&mut **tx)
    .await?;
    mirror_again(tx, false).await.map(drop)
}

/// Takes the name of a collection, and of those below it, out of the public. Their pages stay published.
pub async fn unname(tx: &mut Transaction, top: &CollectionPath) -> Result<()> {
    lock_workspace(tx).await?;
    sqlx::query!(
        "DELETE FROM public_collections WHERE workspace_id = $1 AND in_collection(path, $2)",
        tx.workspace().0,
        top.as_str()
    )
    .execute(&mut **tx)
    .await?;
    mirror_again(tx, false).await.map(drop)
}

/// The items in or below a collection that have a public page, with their names and places.
pub async fn items(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    path: &CollectionPath,
) -> Result<Vec<(ItemId, String, CollectionPath)>> {
    let rows = sqlx::query!(
        "SELECT id, name, collection FROM items i, LATERAL (SELECT FROM published_images WHERE item_id = i.id LIMIT 1) page
         WHERE workspace_id = $1 AND in_collection(collection, $2) ORDER BY id",
        workspace.0,
        path.as_str()
    );
    Ok(rows
        .map(|row| (row.id, row.name, row.collection))
        .fetch_all(db)
        .await?)
}
