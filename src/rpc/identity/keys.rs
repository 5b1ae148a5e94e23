use scribe_proto::v1 as pb;
use scribe_store::identity::keys::{self, ApiKey, NewKey};

use super::role;
use crate::{
    auth::issue,
    rpc::{ApiError, Call, Reply, timestamp},
};

pub async fn list(call: Call, _: pb::ListApiKeysRequest) -> Reply<pb::ListApiKeysResponse> {
    let keys = keys::list(call.app.store.pool(), call.principal.workspace).await?;
    Ok(pb::ListApiKeysResponse {
        api_keys: keys.into_iter().map(record).collect(),
    })
}

pub async fn create(
    call: Call,
    request: pb::CreateApiKeyRequest,
) -> Reply<pb::CreateApiKeyResponse> {
    let expiry = Some(request.expires_at.trim())
        .filter(|time| !time.is_empty())
        .map(str::parse)
        .transpose();
    let malformed =
        |_| ApiError::invalid_argument("expires_at must be a time such as 2030-01-31T00:00:00Z");
    let new = NewKey {
        workspace: call.principal.workspace,
        creator: call.principal.author.user_id,
        name: request.name.trim().to_owned(),
        role: role(&request.role)?,
        scopes: request.scopes,
        expires_at: expiry.map_err(malformed)?,
    };
    let mut tx = call.app.store.begin().await?;
    let (stored, key) = issue::key(&mut tx, &new).await?;
    tx.commit().await?;
    Ok(pb::CreateApiKeyResponse {
        api_key: Some(record(stored)),
        key,
    })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteApiKeyRequest,
) -> Reply<pb::DeleteApiKeyResponse> {
    if !keys::delete(
        call.app.store.pool(),
        call.principal.workspace,
        request.key_id.into(),
    )
    .await?
    {
        return Err(ApiError::not_found("the workspace has no such key"));
    }
    Ok(pb::DeleteApiKeyResponse {})
}

fn record(key: ApiKey) -> pb::ApiKeyRecord {
    pb::ApiKeyRecord {
        id: key.id.into(),
        workspace_id: key.workspace_id.into(),
        created_by_user_id: key.user_id.into(),
        name: key.name,
        key_prefix: key.prefix,
        role: key.role.to_string(),
        scopes: key.scopes,
        expires_at: key.expires_at.map(timestamp).unwrap_or_default(),
        created_at: timestamp(key.created_at),
        updated_at: timestamp(key.created_at),
    }
}
