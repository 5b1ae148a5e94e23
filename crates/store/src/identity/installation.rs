//! What the first start makes.

use scribe_domain::{UserId, WorkspaceId};
use sqlx::PgExecutor;

use crate::{Error, PlainTransaction};

pub struct Installation {
    /// The [`Keyring::id`](super::Keyring::id) of the key that this database's secrets are encrypted under.
    pub key_id: Vec<u8>,
    /// The first workspace.
    pub workspace: WorkspaceId,
    /// The service user behind keys that are made on the command line.
    pub operator: UserId,
}

/// Makes replicas that start together take turns, and so too two people who claim the first administrator's account.
pub async fn lock(tx: &mut PlainTransaction) -> Result<(), Error> {
    sqlx::query!("lock table installation in share row exclusive mode")
        .execute(&mut **tx)
        .await?;
    Ok(())
}

pub async fn get(db: impl PgExecutor<'_>) -> Result<Option<Installation>, Error> {
    Ok(sqlx::query_as!(
        Installation,
        "select key_id, workspace_id as workspace, operator_id as operator from installation"
    )
    .fetch_optional(db)
    .await?)
}

pub async fn record(tx: &mut PlainTransaction, installation: &Installation) -> Result<(), Error> {
    sqlx::query!(
        "insert into installation (key_id, workspace_id, operator_id) values ($1, $2, $3)",
        installation.key_id,
        installation.workspace.0,
        installation.operator.0,
    )
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// Deletes all that was encrypted under the key before, and names it.
pub async fn change_key(tx: &mut PlainTransaction, key_id: &[u8]) -> Result<Vec<String>, Error> {
    let lost = sqlx::query_scalar!(
        r#"with key as (update installation set key_id = $1),
                deliveries as (delete from intents where kind = 'webhook'),
                hooks as (delete from webhooks returning workspace_id, 'webhook ' || target_url as what),
                secrets as (delete from provider_secrets returning workspace_id, format('secret %s for %s', name, provider))
           select w.name || ': ' || what as "lost!"
           from (table hooks union all table secrets) lost join workspaces w on w.id = workspace_id order by 1"#,
        key_id
    );
    Ok(lost.fetch_all(&mut **tx).await?)
}
