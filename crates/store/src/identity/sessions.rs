//! What a `scribe_session` cookie stands for.

use std::time::Duration;

use scribe_domain::{ImageId, ItemId, Role, UserId, WorkspaceId};
use serde::{Deserialize, Serialize};
use sqlx::{PgExecutor, types::Json};

use super::Digest;
use crate::{Error, Timestamp};

/// An outside reviewer's right to one image.
#[derive(Debug, Serialize, Deserialize)]
pub struct Review {
    pub workspace: WorkspaceId,
    pub item: ItemId,
    pub image: ImageId,
    /// Who the reviewer is to the system that asked for the link. It names no user here.
    pub subject: String,
    pub name: String,
    pub email: String,
    /// Beyond those that every reviewer has.
    pub scopes: Vec<String>,
    pub session_seconds: u32,
}

pub async fn insert(
    db: impl PgExecutor<'_>,
    digest: &Digest,
    user: UserId,
    review: Option<&Review>,
    lifetime: Duration,
) -> Result<(), Error> {
    sqlx::query!(
        "insert into sessions (digest, user_id, review, expires_at)
         values ($1, $2, $3, now() + make_interval(secs => $4))",
        digest.bytes(),
        user.0,
        review.map(Json) as _,
        lifetime.as_secs_f64(),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub async fn delete(db: impl PgExecutor<'_>, digest: &Digest) -> Result<(), Error> {
    sqlx::query!("delete from sessions where digest = $1", digest.bytes())
        .execute(db)
        .await?;
    Ok(())
}

pub struct LiveSession {
    pub user: UserId,
    pub user_name: String,
    pub review: Option<Review>,
    pub expires_at: Timestamp,
    /// In the order joined.
    pub memberships: Vec<(WorkspaceId, Role)>,
}

/// The session, unless it has expired or its user is disabled.
pub async fn live(db: impl PgExecutor<'_>, digest: &Digest) -> Result<Option<LiveSession>, Error> {
    let session = sqlx::query!(
        r#"select u.id, u.name, s.expires_at, s.review as "review: Json<Review>",
                  (select coalesce(json_agg(json_build_array(workspace_id, role) order by created_at, workspace_id), '[]')
                   from memberships where user_id = u.id) as "memberships!: Json<Vec<(WorkspaceId, Role)>>"
           from sessions s join users u on u.id = s.user_id and not u.disabled
           where s.digest = $1 and s.expires_at > now()"#,
        digest.bytes()
    )
    .map(|row| LiveSession {
        user: row.id.into(),
        user_name: row.name,
expires_at: row.expires_at,
        review: row.review.map(|review| review.0),
        memberships: row.memberships.0,
    });
    Ok(session.fetch_optional(db).await?)
}
