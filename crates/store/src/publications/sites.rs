//! The settings of a workspace's public site.

use scribe_domain::{SiteProfile, WorkspaceId};
use sqlx::PgExecutor;

use super::mirror::lock_workspace;
use crate::{Result, Transaction};

/// What is `None` stays as it is.
pub struct SiteChange<'a> {
    pub is_open: Option<bool>,
    pub title: Option<&'a str>,
    pub introduction: Option<&'a str>,
    pub contact: Option<&'a str>,
    /// Empty for none.
    pub logo: Option<&'a [u8]>,
}

pub async fn profile(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<SiteProfile> {
    let profile = sqlx::query_as!(
        SiteProfile,
        r#"SELECT is_open, title, introduction, contact, octet_length(logo) > 0 AS "has_logo!"
           FROM sites WHERE workspace_id = $1"#,
        workspace.0
    );
    Ok(profile.fetch_optional(db).await?.unwrap_or_default())
}

/// Empty for none.
pub async fn logo(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<u8>> {
    let logo = sqlx::query_scalar!(
        "SELECT logo FROM sites WHERE workspace_id = $1",
        workspace.0
    );
    Ok(logo.fetch_optional(db).await?.unwrap_or_default())
}

/// The workspaces whose site is open.
pub async fn open(db: impl PgExecutor<'_>) -> Result<Vec<WorkspaceId>> {
    let open = sqlx::query_scalar!(
        r#"SELECT workspace_id AS "id: WorkspaceId" FROM sites WHERE is_open AND workspace_id > 0 ORDER BY 1"#
    );
    Ok(open.fetch_all(db).await?)
}

pub async fn change(tx: &mut Transaction, change: SiteChange<'_>) -> Result<()> {
    lock_workspace(tx).await?;
    let workspace = tx.workspace().0;
    sqlx::query!(
        "INSERT INTO sites (workspace_id) VALUES ($1) ON CONFLICT DO NOTHING",
        workspace
    )
    .execute(&mut **tx)
    .await?;
    sqlx::query!(
        "UPDATE sites SET is_open = coalesce($2, is_open), title = coalesce($3, title),
             introduction = coalesce($4, introduction), contact = coalesce($5, contact), logo = coalesce($6, logo)
         WHERE workspace_id = $1",
        workspace,
        change.is_open,
        change.title,
        change.introduction,
        change.contact,
        change.logo
    )
    .execute(&mut **tx)
    .await?;
    tx.changed_public = true;
    Ok(())
}
