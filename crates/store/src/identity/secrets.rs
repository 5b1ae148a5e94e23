//! Credentials for model providers, encrypted at rest.

use chrono::{DateTime, Utc};
use scribe_domain::{SecretId, UserId, WorkspaceId};
use secrecy::SecretString;
use sqlx::PgExecutor;

use super::Keyring;
use crate::{Error, PlainTransaction};

const PURPOSE: &str = "provider secret";
const HINT_CHARS: usize = 4;

pub struct Secret {
    pub id: SecretId,
    pub workspace_id: WorkspaceId,
    /// None for a secret of the whole workspace.
    pub owner: Option<UserId>,
    pub provider: String,
    pub name: String,
    pub hint: String,
    pub created_at: DateTime<Utc>,
}

pub struct NewSecret<'a> {
    pub workspace: WorkspaceId,
    pub owner: Option<UserId>,
    pub provider: &'a str,
    pub name: &'a str,
    pub value: &'a str,
}

pub async fn insert(
    tx: &mut PlainTransaction,
    keyring: &Keyring,
    new: NewSecret<'_>,
) -> Result<Secret, Error> {
    let hint: String = new
        .value
        .chars()
        .skip(new.value.chars().count().saturating_sub(HINT_CHARS))
        .collect();
    Ok(sqlx::query_as!(
        Secret,
        r#"insert into provider_secrets (workspace_id, user_id, provider, name, hint, ciphertext)
           values ($1, $2, $3, $4, $5, $6)
           returning id, workspace_id, user_id as "owner: UserId", provider, name, hint, created_at"#,
        new.workspace.0,
        new.owner.map(|user| user.0),
        new.provider,
        new.name,
        hint,
        keyring.encrypt(PURPOSE, new.workspace, new.value),
    )
    .fetch_one(&mut **tx)
    .await?)
}

/// Every secret in the workspace, whoever owns it.
pub async fn list(db: impl PgExecutor<'_>, workspace: WorkspaceId) -> Result<Vec<Secret>, Error> {
    Ok(sqlx::query_as!(
        Secret,
        r#"select id, workspace_id, user_id as "owner: UserId", provider, name, hint, created_at
           from provider_secrets where workspace_id = $1 order by id"#,
        workspace.0
    )
    .fetch_all(db)
    .await?)
}

pub async fn delete(
    db: impl PgExecutor<'_>,
    workspace: WorkspaceId,
    secret: SecretId,
) -> Result<(), Error> {
    sqlx::query!(
        "delete from provider_secrets where workspace_id = $1 and id = $2",
        workspace.0,
        secret.0
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The newest secret for a provider: the person's own if one is named and has one, else the workspace's.
/// Jobs and reprocessing name no person.
pub async fn for_provider(
    db: impl PgExecutor<'_>,
    keyring: &Keyring,
    workspace: WorkspaceId,
    person: Option<UserId>,
    provider: &str,
) -> Result<Option<SecretString>, Error> {
    let stored = sqlx::query_scalar!(
        "select ciphertext from provider_secrets
         where workspace_id = $1 and provider = $2 and (user_id is null or user_id = $3)
         order by user_id is null, id desc
         limit 1",
        workspace.0,
        provider,
        person.map(|user| user.0),
    )
    .fetch_optional(db)
    .await?;
    stored
        .map(|stored| keyring.decrypt(PURPOSE, workspace, &stored))
        .transpose()
}
