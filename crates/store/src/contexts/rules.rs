//! Rules that pick a context from an item's metadata and description.

use std::collections::HashMap;

use scribe_domain::{
    CollectionPath, Condition, ContextId, ItemId, ItemRecord, RuleId, WorkspaceId,
    limits::WORKSPACE_RECORDS,
};
use serde_json::value::RawValue;
use sqlx::{PgExecutor, types::Json};

use super::Refusal;
use crate::{Result, Store, descriptions::read_record, items::Item};

pub struct Rule {
    pub id: RuleId,
    pub context_id: ContextId,
    pub priority: i32,
    pub conditions: Json<Vec<Condition>>,
}

/// What is known of an item when its context is chosen.
#[derive(Default)]
pub struct About {
    /// The JSON object that its ingest gave, or empty.
    pub metadata: String,
    pub item: Option<ItemId>,
    pub collection: CollectionPath,
    pub title: String,
    pub record: ItemRecord,
}

impl About {
    pub fn item(item: &Item) -> Result<Self> {
        Ok(Self {
            metadata: item.metadata.clone(),
            item: Some(item.id),
            collection: item.collection.clone(),
            title: item.name.clone(),
            record: read_record(&item.record)?,
        })
    }

    /// The values that the description has under a name, whatever its case.
    fn described(&self, name: &str) -> Vec<&str> {
        let ItemRecord {
            identifier,
            rights,
            language,
            fields,
        } = &self.record;
        let own = [
            ("title", &*self.title),
            ("collection", self.collection.as_str()),
            ("identifier", identifier),
            ("rights", rights),
            ("language", language),
        ];
        let (free, name) = (
            fields.iter().map(|field| (&*field.label, &*field.value)),
            name.to_lowercase(),
        );
        let named = own
            .into_iter()
            .chain(free)
            .filter(|(label, value)| label.to_lowercase() == name && !value.is_empty());
        named.map(|(_, value)| value).collect()
    }
}

/// In the order in which they are tried: by descending priority, then oldest first.
pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<Rule>> {
    let rules = sqlx::query_as!(
        Rule,
        r#"SELECT id, context_id, priority, conditions AS "conditions: _" FROM selection_rules
           WHERE workspace_id = $1 ORDER BY priority DESC, id"#,
        workspace.0
    );
    Ok(rules.fetch_all(db).await?)
}

pub async fn create(
    store: &Store,
    workspace: WorkspaceId,
    context: ContextId,
    priority: i32,
    conditions: &[Condition],
) -> Result<Result<Rule, Refusal>> {
    let mut tx = super::lock(store, workspace).await?;
    if super::get(&mut *tx, workspace, context).await?.is_none() {
        return Ok(Err(Refusal::Missing));
    }
    let is_same = |rule: &Rule| {
        (rule.context_id, rule.priority) == (context, priority)
            && rule.conditions.iter().all(|it| conditions.contains(it))
            && conditions.iter().all(|it| rule.conditions.contains(it))
    };
    if list(&mut *tx, workspace).await?.iter().any(is_same) {
        return Ok(Err(Refusal::Duplicate));
    }
    let rule = sqlx::query_as!(
        Rule,
        r#"INSERT INTO selection_rules (workspace_id, context_id, priority, conditions)
           SELECT $1, $2, $3, $4 WHERE (SELECT count(*) FROM selection_rules WHERE workspace_id = $1) < $5
           RETURNING id, context_id, priority, conditions AS "conditions: _""#,
        workspace.0,
        context.0,
        priority,
        Json(conditions) as _,
        WORKSPACE_RECORDS
    );
    let rule = rule.fetch_optional(&mut *tx).await?;
    tx.commit().await?;
    Ok(rule.ok_or(Refusal::Full))
}

/// Whether there was such a rule.
pub async fn delete(db: impl PgExecutor<'_>, workspace: WorkspaceId, rule: RuleId) -> Result<bool> {
    let deleted = sqlx::query!(
        "DELETE FROM selection_rules WHERE workspace_id = $1 AND id = $2",
        workspace.0,
        rule.0
    );
    Ok(deleted.execute(db).await?.rows_affected() == 1)
}

pub(super) async fn first_match(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    about: &About,
) -> Result<Option<ContextId>> {
    let fields = flat_fields(&about.metadata);
    let holds = |condition: &Condition| match fields.get(&condition.field) {
        Some(value) => condition.holds(Some(value)),
        None => condition.holds_of(about.described(&condition.field)),
    };
    let rules = list(db, workspace).await?;
    Ok(rules
        .into_iter()
        .find(|rule| rule.conditions.iter().all(holds))
        .map(|rule| rule.context_id))
}

/// An object's strings, and its numbers and booleans as they are spelled. Null and nested values count as missing.
fn flat_fields(metadata: &str) -> HashMap<String, String> {
    let fields: HashMap<String, &RawValue> = serde_json::from_str(metadata).unwrap_or_default();
    let text = |json: &str| match json.as_bytes().first()? {
        b'"' => serde_json::from_str(json).ok(),
        b'{' | b'[' | b'n' => None,
        _ => Some(json.to_owned()),
    };
    fields
        .into_iter()
        .filter_map(|(name, value)| Some((name, text(value.get())?)))
        .collect()
}
