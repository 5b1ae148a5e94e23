//! What people say of items: title, collection, external reference and record.

use scribe_domain::{CollectionPath, Described, ItemId, ItemRecord, Selection, Usage, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Error, Result, Transaction, selections};

/// `None` leaves a part as it is.
#[derive(Clone, Debug, Default)]
pub struct Amendment {
    pub title: Option<String>,
    pub collection: Option<CollectionPath>,
    pub external_reference_id: Option<String>,
    pub record: Option<ItemRecord>,
}

impl From<Described> for Amendment {
    fn from(item: Described) -> Self {
        Self {
            title: Some(item.title),
            collection: Some(item.collection),
            external_reference_id: Some(item.external_reference_id),
            record: Some(item.record),
        }
    }
}

pub fn read_record(stored: &str) -> Result<ItemRecord> {
    if stored.is_empty() {
        return Ok(ItemRecord::default());
    }
    serde_json::from_str(stored).map_err(|_| Error::Corrupt("item record"))
}

fn stored(record: &ItemRecord) -> String {
    if *record == ItemRecord::default() {
        String::new()
    } else {
        serde_json::json!(record).to_string()
    }
}

/// Oldest first.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
) -> Result<Vec<Described>> {
    let (first, last, collection) = selections::parameters(selection);
    let rows = sqlx::query!(
        "SELECT id, name, collection, folder, external_reference_id, record FROM items
         WHERE workspace_id = $1 AND id BETWEEN $2 AND $3 AND in_collection(collection, $4) ORDER BY id",
        workspace.0,
        first,
        last,
        collection
    );
    let described = rows.fetch_all(db).await?.into_iter().map(|row| {
        Ok(Described {
            id: row.id,
            title: row.name,
            collection: row.collection,
            folder: row.folder,
            external_reference_id: row.external_reference_id,
            record: read_record(&row.record)?,
        })
    });
    described.collect()
}

/// Amends an item that the caller has locked. Answers whether anything differs now.
pub async fn amend(tx: &mut Transaction, item: ItemId, amendment: &Amendment) -> Result<bool> {
    let growth = sqlx::query_scalar!(
        r#"UPDATE items i SET name = new.name, titled = i.titled OR new.name <> i.name, collection = new.collection,
                              external_reference_id = new.reference, record = new.record, described_at = now(),
               description_version = i.description_version + 1
           FROM (SELECT coalesce($3, name) AS name, coalesce($4, collection) AS collection,
                        coalesce($5, external_reference_id) AS reference, coalesce($6, record) AS record,
                        octet_length(record) AS old_bytes
                 FROM items WHERE workspace_id = $1 AND id = $2) new
           WHERE i.workspace_id = $1 AND i.id = $2
             AND (i.name, i.collection, i.external_reference_id, i.record)
                 <> (new.name, new.collection, new.reference, new.record)
           RETURNING octet_length(new.record) - new.old_bytes AS "growth!""#,
        tx.workspace().0,
        item.0,
        amendment.title,
        amendment.collection.as_ref().map(CollectionPath::as_str),
        amendment.external_reference_id,
        amendment.record.as_ref().map(stored)
    );
    let growth = growth.fetch_optional(&mut **tx).await?;
    tx.charge(Usage::database_bytes(growth.unwrap_or(0).into()));
    Ok(growth.is_some())
}
