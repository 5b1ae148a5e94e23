use chrono::{DateTime, Utc};
use scribe_domain::{Role, UserId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Error, PlainTransaction};

pub struct Member {
    pub user_id: UserId,
    pub email: String,
    pub name: String,
    pub picture_url: String,
    pub is_admin: bool,
    pub disabled: bool,
    pub role: Role,
    pub created_at: DateTime<Utc>,
}

pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<Member>, Error> {
    Ok(sqlx::query_as!(
        Member,
        r#"select m.user_id, u.email as "email!", u.name, u.picture_url, u.is_admin, u.disabled,
                  m.role as "role: Role", m.created_at
           from memberships m join users u on u.id = m.user_id
           where m.workspace_id = $1
           order by m.created_at, m.user_id"#,
        workspace.0
    )
    .fetch_all(db)
    .await?)
}

/// Adds a member, or changes one's role. Whoever stops being an admin loses their join links for good.
pub async fn put(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    user: UserId,
    role: Role,
) -> Result<(), Error> {
    sqlx::query!(
        "with links as (delete from join_links where workspace_id = $1 and user_id = $2 and $3 <> 'admin')
         insert into memberships (workspace_id, user_id, role) values ($1, $2, $3)
         on conflict (workspace_id, user_id) do update set role = excluded.role",
        workspace.0,
        user.0,
        role.as_str()
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// The member's keys, join links, personal secrets and assignments go too, so that adding them again revives nothing.
pub async fn remove(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    user: UserId,
) -> Result<(), Error> {
    sqlx::query!(
        "with keys as (delete from api_keys where workspace_id = $1 and user_id = $2),
              links as (delete from join_links where workspace_id = $1 and user_id = $2),
              secrets as (delete from provider_secrets where workspace_id = $1 and user_id = $2),
              assigned as (update items set assignee_id = null where workspace_id = $1 and assignee_id = $2)
         delete from memberships where workspace_id = $1 and user_id = $2",
        workspace.0,
        user.0
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}
