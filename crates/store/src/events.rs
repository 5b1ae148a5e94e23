//! Reading the event outbox. [`Transaction::emit`](crate::Transaction::emit) writes it.

use std::{collections::HashMap, time::Duration};

use scribe_domain::{Cursor, EventType, ImageId, ItemId, Revision, WorkspaceId};
use serde_json::{Map, Value};
use sqlx::{PgExecutor, types::Json};
use uuid::Uuid;

use crate::{Result, Timestamp};

const BATCH_EVENTS: i64 = 256;
/// A batch ends with the event that takes it past this. Metadata alone can be as large.
const BATCH_BYTES: i64 = 1 << 20;
/// Larger metadata comes once, with the item's creation, and not with each of its pages' events.
const REPEATED_METADATA_BYTES: i32 = 16 << 10;

/// A statement keeps old row versions from being cleaned up, so none waits for long.
const LONGEST_WAIT: Duration = Duration::from_millis(250);

/// The outbox holds every event after `pruned`, up to and including `head`.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub pruned: Cursor,
    pub head: Cursor,
}

/// An event with the facts of its item and image. Those are absent once the item has been deleted.
#[derive(Debug)]
pub struct StoredEvent {
    pub workspace: WorkspaceId,
    pub cursor: Cursor,
    pub id: Uuid,
    pub kind: EventType,
    pub item: ItemId,
    pub image: Option<ImageId>,
    pub revision: Option<Revision>,
    pub data: Json<Map<String, Value>>,
    pub created_at: Timestamp,
    pub imported_canvas: Option<String>,
    pub external_reference_id: Option<String>,
    pub idempotency_key: Option<String>,
    /// Absent from frequent events, and from most if it is large.
    pub metadata: Option<String>,
}

pub async fn bounds(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Bounds> {
    let bounds = sqlx::query_as!(
        Bounds,
        "SELECT pruned_cursor AS pruned, event_cursor AS head FROM ledgers WHERE workspace_id = $1",
        workspace.0
    );
    Ok(bounds.fetch_optional(db).await?.unwrap_or(Bounds {
        pruned: Cursor(0),
        head: Cursor(0),
    }))
}

/// The workspaces whose last event is not the `known` one, with its cursor. If there is none, Postgres looks again
/// after each `pause` for a short while, within the one statement.
pub async fn await_new(
    db: impl PgExecutor<'_>,
    known: &HashMap<WorkspaceId, Option<Cursor>>,
    pause: Duration,
) -> Result<Vec<(WorkspaceId, Cursor)>> {
    let (workspaces, cursors): (Vec<_>, Vec<_>) = known
        .iter()
        .map(|(workspace, cursor)| (workspace.0, cursor.map(|it| it.0)))
        .unzip();
    let changed = sqlx::query!(
        r#"SELECT workspace AS "workspace!: WorkspaceId", head AS "head!: Cursor" FROM await_events($1, $2, $3, $4)"#,
        &workspaces,
        &cursors as _,
        pause.as_secs_f64(),
        LONGEST_WAIT.as_secs_f64()
    );
    let changed = changed.map(|row| (row.workspace, row.head));
    Ok(changed.fetch_all(db).await?)
}

/// The first events after `after` and up to `until`, in order: at least one if there is any.
pub async fn between(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    after: Cursor,
    until: Cursor,
) -> Result<Vec<StoredEvent>> {
    let frequent: Vec<_> = EventType::ALL
        .iter()
        .filter(|kind| kind.is_frequent())
        .map(|kind| kind.as_str())
        .collect();
    let rows = sqlx::query!(
        r#"SELECT cursor AS "cursor!: Cursor", id AS "id!", kind AS "kind!", item_id AS "item!: ItemId",
                  image_id AS "image?: ImageId", revision AS "revision?: Revision",
                  data AS "data!: Json<Map<String, Value>>", created_at AS "created_at!",
                  canvas_uri AS "imported_canvas?", external_reference_id AS "external_reference_id?",
                  idempotency_key AS "idempotency_key?", metadata AS "metadata?"
           FROM (
               SELECT *, sum(pg_column_size(data) + coalesce(octet_length(metadata), 0))
                   OVER (ORDER BY cursor ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
               FROM (
                   SELECT e.*, m.canvas_uri, nullif(i.external_reference_id, '') AS external_reference_id,
                          nullif(i.idempotency_key, '') AS idempotency_key,
                          CASE WHEN e.kind = $7 OR e.kind <> ALL ($4) AND octet_length(i.metadata) <= $8
                               THEN nullif(i.metadata, '') END AS metadata
                   FROM events e
                   LEFT JOIN items i ON (i.workspace_id, i.id) = (e.workspace_id, e.item_id)
                   LEFT JOIN item_images m
                       ON (m.workspace_id, m.id) = (e.workspace_id, e.image_id) AND m.item_id IS NOT DISTINCT FROM e.item_id
                   WHERE e.workspace_id = $1 AND e.cursor > $2 AND e.cursor <= $3
                   ORDER BY e.cursor LIMIT $5) first) sized
           WHERE coalesce(bytes_before, 0) < $6::bigint
           ORDER BY cursor"#,
        workspace.0,
        after.0,
        until.0,
        &frequent as _,
        BATCH_EVENTS,
        BATCH_BYTES,
        EventType::ItemCreated.as_str(),
        REPEATED_METADATA_BYTES
    );
    let events = rows.fetch_all(db).await?.into_iter().map(|row| {
        Ok(StoredEvent {
            workspace,
            cursor: row.cursor,
            id: row.id,
            kind: row
                .kind
                .parse()
                .map_err(|_| crate::Error::Corrupt("event type"))?,
            item: row.item,
            image: row.image,
            revision: row.revision,
            data: row.data,
            created_at: row.created_at,
            imported_canvas: row.imported_canvas,
            external_reference_id: row.external_reference_id,
            idempotency_key: row.idempotency_key,
            metadata: row.metadata,
        })
    });
    events.collect()
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    cursor: Cursor,
) -> Result<Option<StoredEvent>> {
    Ok(between(db, workspace, Cursor(cursor.0 - 1), cursor)
        .await?
        .pop())
}
