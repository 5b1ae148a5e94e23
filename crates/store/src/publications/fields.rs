//! Which free fields of its items a workspace publishes.

use scribe_domain::{Selection, WorkspaceId};
use sqlx::PgExecutor;

use super::mirror::{lock_workspace, mirror_again};
use crate::{Result, Transaction, selections};

const DUBLIN_CORE: [&str; 15] = [
    "contributor",
    "coverage",
    "creator",
    "date",
    "description",
    "format",
    "identifier",
    "language",
    "publisher",
    "relation",
    "rights",
    "source",
    "subject",
    "title",
    "type",
];

/// These are always public, also as `dc:creator` or `dcterms.date`.
pub fn is_dublin_core(label: &str) -> bool {
    let label = label.to_lowercase();
    let name = match label.split_once([':', '.']) {
        Some(("dc" | "dcterms", name)) => name,
        _ => &label,
    };
    DUBLIN_CORE.contains(&name)
}

pub struct Field {
    pub label: String,
    /// One of its values, cut to 200 characters.
    pub example: String,
    pub is_marked: bool,
}

/// The first 1,000 that these items have, by name.
pub async fn list(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    selection: &Selection,
) -> Result<Vec<Field>> {
    let (first, last, collection) = selections::parameters(selection);
    let fields = sqlx::query_as!(
        Field,
        r#"SELECT min(field ->> 'label') AS "label!", left(min(field ->> 'value'), 200) AS "example!",
                  name IN (SELECT label FROM public_fields WHERE workspace_id = $1) AS "is_marked!"
           FROM (SELECT field, lower(field ->> 'label') AS name
                 FROM items, jsonb_array_elements(nullif(record, '')::jsonb -> 'fields') AS field
                 WHERE workspace_id = $1 AND id BETWEEN $2 AND $3 AND in_collection(collection, $4)) used
           GROUP BY name ORDER BY name LIMIT 1000"#,
        workspace.0,
        first,
        last,
        collection
    );
    Ok(fields.fetch_all(db).await?)
}

pub async fn mark(tx: &mut Transaction, label: &str, is_public: bool) -> Result<()> {
    lock_workspace(tx).await?;
    sqlx::query!(
        "WITH private AS (DELETE FROM public_fields WHERE workspace_id = $1 AND label = lower($2) AND NOT $3)
         INSERT INTO public_fields SELECT $1, lower($2) WHERE $3 ON CONFLICT DO NOTHING",
        tx.workspace().0, label, is_public
    ).execute(&mut **tx).await?;
    mirror_again(tx, false).await.map(drop)
}
