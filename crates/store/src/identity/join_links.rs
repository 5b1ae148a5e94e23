//! Links by which people join a workspace. One works until it expires, is used up, or its maker is no admin there.

use std::time::Duration;

use scribe_domain::{Role, UserId, WorkspaceId};
use sqlx::PgExecutor;

use super::Digest;
use crate::{PlainTransaction, Result, Timestamp};

pub struct JoinLink {
    pub id: i64,
    pub workspace_id: WorkspaceId,
    pub workspace_name: String,
    pub creator_name: String,
    pub label: String,
    pub role: Role,
    pub max_uses: i32,
    pub uses: i32,
    pub expires_at: Timestamp,
}

pub struct NewJoinLink<'a> {
    pub workspace: WorkspaceId,
    pub creator: UserId,
    pub label: &'a str,
    pub role: Role,
    pub max_uses: i32,
    pub lifetime: Duration,
}

pub async fn insert(
    tx: &mut PlainTransaction,
    digest: &Digest,
    new: &NewJoinLink<'_>,
) -> Result<()> {
    sqlx::query!(
        "insert into join_links (workspace_id, user_id, digest, label, role, max_uses, expires_at)
         values ($1, $2, $3, $4, $5, $6, now() + make_interval(secs => $7))",
        new.workspace.0,
        new.creator.0,
        digest.bytes(),
        new.label,
        new.role.as_str(),
        new.max_uses,
        new.lifetime.as_secs_f64()
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Those that still work, oldest first.
pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<JoinLink>> {
    working(db, Some(workspace), None).await
}

/// `None` unless it still works.
pub async fn find(db: impl PgExecutor<'_>, digest: &Digest) -> Result<Option<JoinLink>> {
    Ok(working(db, None, Some(digest)).await?.pop())
}

async fn working(
    db: impl PgExecutor<'_>,
    workspace: Option<WorkspaceId>,
    digest: Option<&Digest>,
) -> Result<Vec<JoinLink>> {
    let links = sqlx::query_as!(
        JoinLink,
        r#"select l.id, l.workspace_id, w.name as workspace_name, u.name as creator_name, l.label,
                  l.role as "role: Role", l.max_uses, l.uses, l.expires_at
           from join_links l join workspaces w on w.id = l.workspace_id join users u on u.id = l.user_id
           join memberships m on (m.workspace_id, m.user_id) = (l.workspace_id, l.user_id)
           where (l.workspace_id = $1 or l.digest = $2)
             and l.expires_at > now() and l.uses < l.max_uses and m.role = 'admin' and not u.disabled
           order by l.id"#,
        workspace.map(|workspace| workspace.0),
        digest.map(Digest::bytes)
    );
    Ok(links.fetch_all(db).await?)
}

/// The caller found the link under the workspace's lock.
pub async fn count_use(tx: &mut PlainTransaction, link: &JoinLink) -> Result<()> {
    sqlx::query!(
        "update join_links set uses = uses + 1 where workspace_id = $1 and id = $2",
        link.workspace_id.0,
        link.id
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Whether there was such a link.
pub async fn delete(db: impl PgExecutor<'_>, workspace: WorkspaceId, id: i64) -> Result<bool> {
    let deleted = sqlx::query!(
        "delete from join_links where workspace_id = $1 and id = $2",
        workspace.0,
        id
    );
    Ok(deleted.execute(db).await?.rows_affected() == 1)
}
