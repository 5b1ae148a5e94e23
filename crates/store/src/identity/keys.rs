//! API keys.

use chrono::{DateTime, Utc};
use scribe_domain::{ApiKeyId, Role, UserId, WorkspaceId};
use sqlx::PgExecutor;

use super::Digest;
use crate::{Error, PlainTransaction};

const PREFIX_CHARS: usize = 16;

pub struct ApiKey {
    pub id: ApiKeyId,
    pub workspace_id: WorkspaceId,
    pub user_id: UserId,
    pub name: String,
    pub prefix: String,
    pub role: Role,
    pub scopes: Vec<String>,
    pub expires_at: Option<DateTime<Utc>>,
    pub created_at: DateTime<Utc>,
}

pub struct NewKey {
    pub workspace: WorkspaceId,
    pub creator: UserId,
    pub name: String,
    pub role: Role,
    pub scopes: Vec<String>,
    pub expires_at: Option<DateTime<Utc>>,
}

pub async fn insert(tx: &mut PlainTransaction, new: &NewKey, key: &str) -> Result<ApiKey, Error> {
    let digest = Digest::of(key);
    Ok(sqlx::query_as!(
        ApiKey,
        r#"insert into api_keys (workspace_id, user_id, name, prefix, digest, role, scopes, expires_at)
           values ($1, $2, $3, $4, $5, $6, $7, $8)
           returning id, workspace_id, user_id, name, prefix, role as "role: Role", scopes, expires_at, created_at"#,
        new.workspace.0,
        new.creator.0,
        new.name,
        key.chars().take(PREFIX_CHARS).collect::<String>(),
        digest.bytes(),
        new.role.as_str(),
        &new.scopes,
        new.expires_at,
    )
    .fetch_one(&mut **tx)
    .await?)
}

pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<ApiKey>, Error> {
    Ok(sqlx::query_as!(
        ApiKey,
        r#"select id, workspace_id, user_id, name, prefix, role as "role: Role", scopes, expires_at, created_at
           from api_keys where workspace_id = $1 order by id"#,
        workspace.0
    )
    .fetch_all(db)
    .await?)
}

/// False if the workspace has no such key.
pub async fn delete(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    key: ApiKeyId,
) -> Result<bool, Error> {
    let deleted = sqlx::query!(
        "delete from api_keys where workspace_id = $1 and id = $2",
        workspace.0,
        key.0
    );
    Ok(deleted.execute(db).await?.rows_affected() == 1)
}

pub struct LiveKey {
    pub id: ApiKeyId,
    pub workspace_id: WorkspaceId,
    pub user_id: UserId,
    pub user_name: String,
    pub role: Role,
    pub scopes: Vec<String>,
    pub expires_at: Option<DateTime<Utc>>,
    /// The creator's role today. None for a service user, who has none.
    pub creator_role: Option<Role>,
}

/// The key, unless it has expired or its creator is disabled or has left the workspace.
pub async fn live(db: impl PgExecutor<'_>, digest: &Digest) -> Result<Option<LiveKey>, Error> {
    Ok(sqlx::query_as!(
        LiveKey,
        r#"select k.id, k.workspace_id, k.user_id, u.name as user_name, k.role as "role: Role", k.scopes, k.expires_at,
                  m.role as "creator_role?: Role"
           from api_keys k
           join users u on u.id = k.user_id and not u.disabled
           left join memberships m on m.workspace_id = k.workspace_id and m.user_id = k.user_id
           where k.digest = $1
             and (k.expires_at is null or k.expires_at > now())
             and (u.service_name is not null or m.role is not null)"#,
        digest.bytes()
    )
    .fetch_optional(db)
    .await?)
}
