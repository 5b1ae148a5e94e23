//! Each workspace's usage, and the reservations that count towards it.

use std::time::Duration;

use scribe_domain::{Event, EventType, ReservationId, Usage, WorkspaceId};
use sqlx::{PgConnection, PgExecutor, types::Json};

use crate::Result;

/// What every row of an item or image is charged beside its payloads, for its other columns and its indexes.
pub const ROW_BYTES: i64 = 512;

pub struct Balance {
    pub used: Usage,
    pub reserved: Usage,
}

pub async fn balance(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Balance> {
    let row = sqlx::query!(
        r#"SELECT l.upload_bytes, l.database_bytes, l.items, l.images, l.active_jobs,
                  r.upload_bytes AS "held_bytes!", r.items AS "held_items!", r.images AS "held_images!"
           FROM ledgers l, LATERAL (
               SELECT coalesce(sum(upload_bytes), 0)::bigint AS upload_bytes,
                      coalesce(sum(items), 0)::bigint AS items, coalesce(sum(images), 0)::bigint AS images
               FROM reservations WHERE workspace_id = l.workspace_id) r
           WHERE l.workspace_id = $1"#,
        workspace.0
    )
    .fetch_optional(db)
    .await?;
    let Some(row) = row else {
        return Ok(Balance {
            used: Usage::NONE,
            reserved: Usage::NONE,
        });
    };
    let reserved = held(row.held_bytes, row.held_items, row.held_images);
    let total = Usage {
        database_bytes: row.database_bytes,
        active_jobs: row.active_jobs,
        ..held(row.upload_bytes, row.items, row.images)
    };
    Ok(Balance {
        used: total - reserved,
        reserved,
    })
}

/// The part of [`Usage`] that can be known, and so reserved, before the work is done.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hold {
    pub upload_bytes: i64,
    pub items: i64,
    pub images: i64,
}

fn held(upload_bytes: i64, items: i64, images: i64) -> Usage {
    Usage {
        upload_bytes,
        items,
        images,
        ..Usage::NONE
    }
}

/// Answers how much more is held now.
pub(crate) async fn reserve(
    db: &mut PgConnection,
    workspace: WorkspaceId,
    id: ReservationId,
    hold: Hold,
    lifetime: Duration,
) -> Result<Usage> {
    let before = release(db, workspace, id).await?;
    sqlx::query!(
        "INSERT INTO reservations (id, workspace_id, upload_bytes, items, images, expires_at)
         VALUES ($1, $2, $3, $4, $5, now() + make_interval(secs => $6))",
        id.0,
        workspace.0,
        hold.upload_bytes,
        hold.items,
        hold.images,
        lifetime.as_secs_f64()
    )
    .execute(db)
    .await?;
    Ok(held(hold.upload_bytes, hold.items, hold.images) - before)
}

/// Reservations whose owner has gone quiet.
pub async fn expired(db: impl PgExecutor<'_>) -> Result<Vec<(WorkspaceId, ReservationId)>> {
    let rows = sqlx::query!(
        "SELECT workspace_id, id FROM reservations WHERE expires_at < now() LIMIT 100"
    );
    Ok(rows
        .map(|row| (row.workspace_id, row.id))
        .fetch_all(db)
        .await?)
}

/// Takes up to `wanted` out of a reservation, and answers how much there was to take.
pub(crate) async fn draw(
    db: &mut PgConnection,
    workspace: WorkspaceId,
    id: ReservationId,
    wanted: Usage,
) -> Result<Usage> {
    let wanted = wanted.zip(Usage::NONE, i64::max);
    let taken = sqlx::query!(
        r#"UPDATE reservations r
           SET upload_bytes = r.upload_bytes - t.upload_bytes, items = r.items - t.items, images = r.images - t.images
           FROM (SELECT id, least(upload_bytes, $3) AS upload_bytes, least(items, $4) AS items,
                        least(images, $5) AS images
                 FROM reservations WHERE workspace_id = $1 AND id = $2 FOR UPDATE) t
           WHERE r.id = t.id
           RETURNING t.upload_bytes AS "upload_bytes!", t.items AS "items!", t.images AS "images!""#,
        workspace.0,
        id.0,
        wanted.upload_bytes,
        wanted.items,
        wanted.images
    );
    Ok(taken.fetch_optional(db).await?.map_or(Usage::NONE, |row| {
        held(row.upload_bytes, row.items, row.images)
    }))
}

pub(crate) async fn release(
    db: &mut PgConnection,
    workspace: WorkspaceId,
    id: ReservationId,
) -> Result<Usage> {
    let left = sqlx::query!(
        "DELETE FROM reservations WHERE workspace_id = $1 AND id = $2 RETURNING upload_bytes, items, images",
        workspace.0,
        id.0
    );
    Ok(left.fetch_optional(db).await?.map_or(Usage::NONE, |row| {
        held(row.upload_bytes, row.items, row.images)
    }))
}

/// Waits for other admissions, and answers the sum of all ledgers.
pub(crate) async fn lock_deployment(db: &mut PgConnection) -> Result<Usage> {
    sqlx::query!("SELECT FROM deployment FOR UPDATE")
        .execute(&mut *db)
        .await?;
    // A statement of its own, so that it sees what the lock's last holder committed.
    let total = sqlx::query_as!(
        Usage,
        r#"SELECT coalesce(sum(upload_bytes), 0)::bigint AS "upload_bytes!",
                  coalesce(sum(database_bytes), 0)::bigint AS "database_bytes!",
                  coalesce(sum(items), 0)::bigint AS "items!", coalesce(sum(images), 0)::bigint AS "images!",
                  coalesce(sum(active_jobs), 0)::bigint AS "active_jobs!"
           FROM ledgers"#
    );
    Ok(total.fetch_one(db).await?)
}

pub(crate) struct Posted {
    pub total: Usage,
    pub deliveries: bool,
}

/// The kinds among these that a webhook gets without asking.
pub(crate) fn sent_by_default<'a>(
    events: impl IntoIterator<Item = &'a Event>,
) -> Vec<&'static str> {
    let kinds = events.into_iter().map(|event| event.kind);
    kinds
        .filter(|kind| !kind.is_frequent())
        .map(EventType::as_str)
        .collect()
}

/// Locks the ledger row, and writes usage, events and their webhook deliveries.
pub(crate) async fn post(
    db: &mut PgConnection,
    workspace: WorkspaceId,
    usage: Usage,
    events: &[Event],
) -> Result<Posted> {
    let row = sqlx::query!(
        r#"SELECT upload_bytes AS "upload_bytes!", database_bytes AS "database_bytes!", items AS "items!",
                  images AS "images!", active_jobs AS "active_jobs!", deliveries AS "deliveries!"
           FROM post_to_ledger($1, $2, $3, $4, $5, $6, $7, $8, NULL)"#,
        workspace.0,
        usage.upload_bytes,
        usage.database_bytes,
        usage.items,
        usage.images,
        usage.active_jobs,
        Json(events) as _,
        sent_by_default(events) as _
    )
    .fetch_one(db)
    .await?;
    let total = Usage {
        database_bytes: row.database_bytes,
        active_jobs: row.active_jobs,
        ..held(row.upload_bytes, row.items, row.images)
    };
    Ok(Posted {
        total,
        deliveries: row.deliveries,
    })
}
