use chrono::{DateTime, Utc};
use scribe_domain::{Role, UserId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Error, PlainTransaction};

pub struct Workspace {
    pub id: WorkspaceId,
    pub name: String,
    pub owner_id: UserId,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
}

pub async fn create(
    tx: &mut PlainTransaction,
    name: &str,
    owner: UserId,
) -> Result<Workspace, Error> {
    Ok(sqlx::query_as!(
        Workspace,
        "insert into workspaces (name, owner_id) values ($1, $2) returning id, name, owner_id, created_at, updated_at",
        name,
        owner.0
    )
    .fetch_one(&mut **tx)
    .await?)
}

pub async fn get(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
) -> Result<Option<Workspace>, Error> {
    Ok(sqlx::query_as!(
        Workspace,
        "select id, name, owner_id, created_at, updated_at from workspaces where id = $1",
        workspace.0
    )
    .fetch_optional(db)
    .await?)
}

pub async fn rename(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    name: &str,
) -> Result<Workspace, Error> {
    Ok(sqlx::query_as!(
        Workspace,
        "update workspaces set name = $2, updated_at = now() where id = $1 returning id, name, owner_id, created_at, updated_at",
        workspace.0,
        name
    )
    .fetch_one(db)
    .await?)
}

/// Orders the changes to one workspace's members, keys and secrets. False if there is no such workspace.
pub async fn lock(tx: &mut PlainTransaction, workspace: WorkspaceId) -> Result<bool, Error> {
    let row = sqlx::query!(
        "select id from workspaces where id = $1 for update",
        workspace.0
    );
    Ok(row.fetch_optional(&mut **tx).await?.is_some())
}

/// How many workspaces the user has made. The count holds until the transaction ends.
pub async fn count_owned(tx: &mut PlainTransaction, owner: UserId) -> Result<i64, Error> {
    sqlx::query!("select id from users where id = $1 for update", owner.0)
        .fetch_one(&mut **tx)
        .await?;
    let count = sqlx::query_scalar!(
        r#"select count(*) as "count!" from workspaces where owner_id = $1"#,
        owner.0
    );
    Ok(count.fetch_one(&mut **tx).await?)
}

/// The user's workspaces in the order joined. The first is the user's default.
pub async fn of_user(
    db: impl PgExecutor<'_>,
    user: UserId,
) -> Result<Vec<(Workspace, Role)>, Error> {
    let rows = sqlx::query!(
        r#"select w.*, m.role as "role: Role"
           from workspaces w join memberships m on m.workspace_id = w.id
           where m.user_id = $1
           order by m.created_at, w.id"#,
        user.0
    )
    .map(|row| {
        let (id, owner_id) = (row.id.into(), row.owner_id.into());
        (
            Workspace {
                id,
                name: row.name,
                owner_id,
                created_at: row.created_at,
                updated_at: row.updated_at,
            },
            row.role,
        )
    });
    Ok(rows.fetch_all(db).await?)
}
