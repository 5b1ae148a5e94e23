//! The start and end of sessions.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Query, State},
    response::{IntoResponse, Redirect, Response},
};
use http::{HeaderMap, StatusCode, request::Parts};
use scribe_domain::UserId;
use scribe_store::{
    PlainTransaction,
    identity::{
        Digest,
        links::{self, Link},
        sessions, users,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    app::App,
    auth::{
        cookies::{SESSION, SetCookie},
        issue, origin,
    },
    rpc::ApiError,
};

/// Commits `tx` with a new session in it.
pub async fn start(
    app: &App,
    mut tx: PlainTransaction,
    user: UserId,
) -> Result<SetCookie, ApiError> {
    let lifetime = app.settings.auth.session_lifetime;
    let session = issue::session(&mut tx, user, None, lifetime).await?;
    tx.commit().await?;
    Ok(SESSION.set(&app.public_url, &session, lifetime))
}

pub async fn methods(State(app): State<Arc<App>>, request: Parts) -> Result<Json<Value>, ApiError> {
    let (settings, db) = (&app.settings.auth, app.store.pool());
    let (linked, has_password) = match app
        .authenticate(&request)
        .await?
        .and_then(|caller| caller.person())
    {
        Some(user) => (
            users::issuers(db, user).await?,
            users::get(db, user).await?.password_hash.is_some(),
        ),
        None => (Vec::new(), false),
    };
    let providers = settings.oidc.iter().map(|(name, provider)| {
        json!({
            "name": name,
            "label": provider.label.as_ref().unwrap_or(name),
            "url": format!("/auth/oidc/{name}"),
            "linked": linked.contains(&provider.issuer),
        })
    });
    let providers: Vec<_> = providers.collect();
    Ok(Json(
        json!({ "passwords": settings.passwords, "providers": providers, "hasPassword": has_password }),
    ))
}

#[derive(Deserialize)]
pub struct ReviewLink {
    #[serde(default)]
    token: String,
}

pub async fn review(
    State(app): State<Arc<App>>,
    Query(link): Query<ReviewLink>,
) -> Result<Response, ApiError> {
    let mut tx = app.store.begin().await?;
    let Some(Link::Review(user, review)) = links::take(&mut tx, &Digest::of(&link.token)).await?
    else {
        return Ok(Redirect::to("/sign-in?error=review_link").into_response());
    };
    let lifetime = Duration::from_secs(review.session_seconds.into());
    let session = issue::session(&mut tx, user, Some(&review), lifetime).await?;
    tx.commit().await?;
    let editor = format!(
        "/editor?itemImageId={}&workspace_id={}&itemId={}",
        review.image, review.workspace, review.item
    );
    Ok((
        SESSION.set(&app.public_url, &session, lifetime),
        Redirect::to(&editor),
    )
        .into_response())
}

pub async fn sign_out(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
) -> Result<(StatusCode, SetCookie), ApiError> {
    origin::require_own(&headers, &app.public_url)?;
    if let Some(session) = SESSION.read(&headers) {
        sessions::delete(app.store.pool(), &Digest::of(&session)).await?;
    }
    Ok((StatusCode::NO_CONTENT, SESSION.clear(&app.public_url)))
}
