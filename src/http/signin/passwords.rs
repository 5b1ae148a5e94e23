//! Signing in with a password, and the links that set one.

use std::sync::Arc;

use axum::{Extension, Json, extract::State};
use http::{StatusCode, request::Parts};
use scribe_domain::{Role, UserId};
use scribe_store::{
    PlainTransaction,
    identity::{
        Digest, installation,
        links::{self, Link},
        members,
        users::{self, UserUpdate},
    },
};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Submitted, Token, session, signed_in};
use crate::{
    app::App,
    auth::{cookies::SetCookie, issue, password, profile},
    http::guard::ClientAddress,
    rpc::ApiError,
};

type SignedIn = Result<(StatusCode, SetCookie), ApiError>;

#[derive(Deserialize)]
pub struct SignIn {
    email: String,
    password: SecretString,
}

pub async fn sign_in(
    State(app): State<Arc<App>>,
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    Submitted(form): Submitted<SignIn>,
) -> SignedIn {
    require_passwords(&app)?;
    let user = password::matching_user(
        &app.authority,
        &app.store,
        client,
        profile::email(&form.email)?,
        form.password,
    )
    .await?;
    let user = user
        .ok_or_else(|| ApiError::unauthenticated("the email address or the password is wrong"))?;
    Ok((
        StatusCode::NO_CONTENT,
        session::start(&app, app.store.begin().await?, user.id).await?,
    ))
}

pub async fn describe_link(
    State(app): State<Arc<App>>,
    Submitted(form): Submitted<Token>,
) -> Result<Json<Value>, ApiError> {
    let mut tx = app.store.begin().await?;
    let description = match take_link(&mut tx, &form.token).await? {
        None => json!({ "purpose": "first_admin", "email": "", "name": "" }),
        Some(user) => {
            let user = users::get(&mut *tx, user).await?;
            json!({ "purpose": "set_password", "email": user.email, "name": user.name })
        }
    };
    tx.rollback().await?;
    Ok(Json(description))
}

#[derive(Deserialize)]
pub struct SetPassword {
    token: String,
    #[serde(default)]
    password: SecretString,
    #[serde(default)]
    name: String,
    #[serde(default)]
    email: String,
}

pub async fn set(State(app): State<Arc<App>>, Submitted(form): Submitted<SetPassword>) -> SignedIn {
    let name = profile::name(&form.name)?;
    let hash = match app.settings.auth.passwords {
        true => Some(app.authority.passwords.hash(form.password).await?),
        false => None,
    };
    let mut update = UserUpdate {
        name,
        password_hash: hash.as_deref(),
        ..UserUpdate::default()
    };

    let mut tx = app.store.begin().await?;
    installation::lock(&mut tx).await?;
    let user = match take_link(&mut tx, &form.token).await? {
        Some(user) => require_passwords(&app).map(|()| user)?,
        None => {
            let user = users::invite(&mut *tx, profile::email(&form.email)?)
                .await?
                .id;
            if let Some(installation) = installation::get(&mut *tx).await? {
                members::put(&mut tx, installation.workspace, user, Role::Admin).await?;
            }
            (update.is_admin, update.disabled) = (Some(true), Some(false));
            user
        }
    };
    // The account may be passing from someone who only claimed the address to its owner.
    if users::confirm_email(&mut *tx, user).await? {
        users::remove_provider_accounts(&mut *tx, user).await?;
    }
    users::update(&mut *tx, user, update).await?;
    Ok((
        StatusCode::NO_CONTENT,
        session::start(&app, tx, user).await?,
    ))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangePassword {
    current_password: SecretString,
    password: SecretString,
}

pub async fn change_password(
    State(app): State<Arc<App>>,
    Extension(ClientAddress(client)): Extension<ClientAddress>,
    request: Parts,
    Submitted(form): Submitted<ChangePassword>,
) -> SignedIn {
    let user = users::get(app.store.pool(), signed_in(&app, &request).await?).await?;
    require_passwords(&app)?;
    let email = user.email.unwrap_or_default();
    if password::matching_user(
        &app.authority,
        &app.store,
        client,
        &email,
        form.current_password,
    )
    .await?
    .is_none()
    {
        return Err(ApiError::permission_denied("the current password is wrong"));
    }
    let hash = app.authority.passwords.hash(form.password).await?;
    let mut tx = app.store.begin().await?;
    users::update(
        &mut *tx,
        user.id,
        UserUpdate {
            password_hash: Some(&hash),
            ..UserUpdate::default()
        },
    )
    .await?;
    Ok((
        StatusCode::NO_CONTENT,
        session::start(&app, tx, user.id).await?,
    ))
}

#[derive(Deserialize)]
pub struct Recipient {
    email: String,
}

pub async fn issue_link(
    State(app): State<Arc<App>>,
    request: Parts,
    Submitted(form): Submitted<Recipient>,
) -> Result<Json<Value>, ApiError> {
    let db = app.store.pool();
    if !users::get(db, signed_in(&app, &request).await?)
        .await?
        .is_admin
    {
        return Err(ApiError::permission_denied(
            "only a system administrator issues set-password links",
        ));
    }
    require_passwords(&app)?;
    let (url, expires_at) = issue::password_link(&app.store, &app.public_url, &form.email).await?;
    Ok(Json(json!({ "url": url, "expiresAt": expires_at })))
}

/// Whose password the link sets. `None` is the first administrator, who has no account yet.
async fn take_link(tx: &mut PlainTransaction, token: &str) -> Result<Option<UserId>, ApiError> {
    match links::take(tx, &Digest::of(token)).await? {
        Some(Link::FirstAdmin) => Ok(None),
        Some(Link::SetPassword(user)) => Ok(Some(user)),
        Some(Link::Review(..)) | None => Err(ApiError::not_found(
            "this link has been used or has expired; ask an administrator for another",
        )),
    }
}

pub fn require_passwords(app: &App) -> Result<(), ApiError> {
    let off =
        || ApiError::failed_precondition("passwords are turned off; sign in through a provider");
    app.settings.auth.passwords.then_some(()).ok_or_else(off)
}
