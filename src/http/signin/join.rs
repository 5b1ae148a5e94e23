//! Join links. A workspace admin makes them, so they must never open an account, which may reach other workspaces.

use std::sync::Arc;

use axum::{Json, extract::State};
use http::request::Parts;
use scribe_store::identity::{
    Digest,
    join_links::{self, JoinLink},
    users,
};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Submitted, Token, passwords::require_passwords, session, signed_in};
use crate::{
    app::App,
    auth::{cookies::SetCookie, membership, profile},
    rpc::ApiError,
};

pub async fn describe(
    State(app): State<Arc<App>>,
    Submitted(form): Submitted<Token>,
) -> Result<Json<Value>, ApiError> {
    Ok(description(&working_link(&app, &form.token).await?))
}

pub async fn accept(
    State(app): State<Arc<App>>,
    request: Parts,
    Submitted(form): Submitted<Token>,
) -> Result<Json<Value>, ApiError> {
    let user = signed_in(&app, &request).await?;
    let mut tx = app.store.begin().await?;
    let link = membership::join(&mut tx, &form.token, user)
        .await?
        .ok_or_else(dead_link)?;
    tx.commit().await?;
    Ok(description(&link))
}

#[derive(Deserialize)]
pub struct Newcomer {
    token: String,
    email: String,
    #[serde(default)]
    name: String,
    password: SecretString,
}

pub async fn sign_up(
    State(app): State<Arc<App>>,
    Submitted(form): Submitted<Newcomer>,
) -> Result<(SetCookie, Json<Value>), ApiError> {
    require_passwords(&app)?;
    // First, so that a stranger can neither have passwords hashed nor learn who has an account.
    working_link(&app, &form.token).await?;
    let (email, name) = (profile::email(&form.email)?, profile::name(&form.name)?);
    let hash = app.authority.passwords.hash(form.password).await?;

    let mut tx = app.store.begin().await?;
    let user = users::register(&mut tx, email, name, &hash).await?.ok_or_else(|| {
        ApiError::already_exists(
            "this address has an account: sign in to it, and then join. If you have no password, a system \
             administrator can give you a link to set one",
        )
    })?;
    let link = membership::join(&mut tx, &form.token, user)
        .await?
        .ok_or_else(dead_link)?;
    Ok((session::start(&app, tx, user).await?, description(&link)))
}

async fn working_link(app: &App, token: &str) -> Result<JoinLink, ApiError> {
    let link = join_links::find(app.store.pool(), &Digest::of(token)).await?;
    link.ok_or_else(dead_link)
}

fn dead_link() -> ApiError {
    ApiError::not_found(
        "this invitation has expired, was used up or was withdrawn; ask whoever sent it for another",
    )
}

fn description(link: &JoinLink) -> Json<Value> {
    Json(json!({
        "workspaceId": link.workspace_id.to_string(),
        "workspace": link.workspace_name,
        "role": link.role,
        "invitedBy": link.creator_name,
    }))
}
