use scribe_domain::Role;
use scribe_proto::v1 as pb;
use scribe_store::identity::{
    secrets::{self, NewSecret, Secret},
    workspaces,
};

use crate::{
    auth::{Principal, issue::room_for_another},
    rpc::{ApiError, Call, Reply, timestamp},
};

/// Fewer, and the hint would give away most of it.
const SHORTEST: usize = 8;

pub async fn list(
    call: Call,
    _: pb::ListProviderSecretsRequest,
) -> Reply<pb::ListProviderSecretsResponse> {
    Ok(pb::ListProviderSecretsResponse {
        provider_secrets: visible(&call).await?.map(record).collect(),
    })
}

pub async fn create(
    call: Call,
    request: pb::CreateProviderSecretRequest,
) -> Reply<pb::CreateProviderSecretResponse> {
    let caller = &call.principal;
    let owner = (request.scope == "user").then_some(caller.author.user_id);
    if owner.is_none() {
        require_admin(caller)?;
    }
    // A pasted key often ends in a line break. It is sent in a header, where nothing else of the kind can stand.
    let value = request.api_key.trim();
    if value.len() < SHORTEST || !value.bytes().all(|byte| byte.is_ascii_graphic()) {
        let message = format!(
            "api_key must be at least {SHORTEST} ASCII characters without spaces; copy it again"
        );
        return Err(ApiError::invalid_argument(message));
    }

    let workspace = caller.workspace;
    let mut tx = call.app.store.begin().await?;
    workspaces::lock(&mut tx, workspace).await?;
    room_for_another("secrets", secrets::list(&mut *tx, workspace).await?.len())?;
    let new = NewSecret {
        workspace,
        owner,
        provider: &request.provider,
        name: request.name.trim(),
        value,
    };
    let secret = secrets::insert(&mut tx, &call.app.keyring, new).await?;
    tx.commit().await?;
    Ok(pb::CreateProviderSecretResponse {
        provider_secret: Some(record(secret)),
    })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteProviderSecretRequest,
) -> Reply<pb::DeleteProviderSecretResponse> {
    let secret = visible(&call)
        .await?
        .find(|secret| secret.id == request.secret_id.into());
    let secret = secret.ok_or_else(|| ApiError::not_found("the workspace has no such secret"))?;
    if secret.owner.is_none() {
        require_admin(&call.principal)?;
    }
    secrets::delete(call.app.store.pool(), secret.workspace_id, secret.id).await?;
    Ok(pb::DeleteProviderSecretResponse {})
}

/// Not even an admin sees another person's secrets.
async fn visible(call: &Call) -> Result<impl Iterator<Item = Secret>, ApiError> {
    let all = secrets::list(call.app.store.pool(), call.principal.workspace).await?;
    Ok(all.into_iter().filter(|secret| {
        secret
            .owner
            .is_none_or(|owner| owner == call.principal.author.user_id)
    }))
}

fn require_admin(caller: &Principal) -> Result<(), ApiError> {
    let denied =
        || ApiError::permission_denied("only an admin manages the secrets of the whole workspace");
    (caller.role == Role::Admin)
        .then_some(())
        .ok_or_else(denied)
}

fn record(secret: Secret) -> pb::ProviderSecretRecord {
    pb::ProviderSecretRecord {
        id: secret.id.into(),
        user_id: secret.owner.map_or(0, u64::from),
        workspace_id: secret.workspace_id.into(),
        provider: secret.provider,
        name: secret.name,
        key_hint: secret.hint,
        scope: if secret.owner.is_some() {
            "user"
        } else {
            "workspace"
        }
        .into(),
        created_at: timestamp(secret.created_at),
        updated_at: timestamp(secret.created_at),
    }
}
