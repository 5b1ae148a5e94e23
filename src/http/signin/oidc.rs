//! Sends the browser to an OpenID provider, and takes it back.
//!
//! Between the two, the attempt lives in a signed cookie: any replica can finish it, and a stranger who begins a
//! million stores nothing here.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Path, Query, State},
    response::{IntoResponse, Redirect, Response},
};
use chrono::{DateTime, Utc};
use http::request::Parts;
use scribe_domain::UserId;
use scribe_remote::oidc::{self, Attempt, Provider};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::{
    account::{self, Refusal},
    session, signed_in,
};
use crate::{
    app::App,
    auth::{
        cookies::{SIGN_IN, SetCookie},
        membership, origin,
    },
    rpc::ApiError,
};

const PURPOSE: &str = "sign-in attempt";
const LIFETIME: Duration = Duration::from_secs(600);
/// The cookie holds it, and browsers drop a cookie of more than 4 KiB.
const NEXT_BYTES: usize = 2000;
const JOIN_TOKEN_BYTES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Pending {
    provider: String,
    attempt: Attempt,
    next: Url,
    /// The signed-in person who asked to link the provider to their account.
    linking: Option<UserId>,
    /// The token of the join link that the person came by.
    join: Option<String>,
    expires_at: DateTime<Utc>,
}

#[derive(Deserialize)]
pub struct Begin {
    #[serde(default)]
    next: String,
    join: Option<String>,
}

#[derive(Deserialize)]
pub struct Callback {
    #[serde(default)]
    state: String,
    code: Option<String>,
}

pub async fn begin(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Query(query): Query<Begin>,
) -> Result<Response, ApiError> {
    Ok(
        match depart(&app, provider(&app, &name)?, name, query, None).await {
            Ok((cookie, url)) => (cookie, Redirect::to(url.as_str())).into_response(),
            Err(refusal) => refusal.into_response(),
        },
    )
}

pub async fn begin_linking(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Query(query): Query<Begin>,
    request: Parts,
) -> Result<Response, ApiError> {
    origin::require_own(&request.headers, &app.public_url)?;
    let user = signed_in(&app, &request).await?;
    let departure = depart(&app, provider(&app, &name)?, name, query, Some(user)).await;
    let (cookie, url) =
        departure.map_err(|_| ApiError::unavailable("the provider is unavailable"))?;
    Ok((cookie, Json(json!({ "url": url }))).into_response())
}

pub async fn finish(
    State(app): State<Arc<App>>,
    Path(name): Path<String>,
    Query(callback): Query<Callback>,
    request: Parts,
) -> Result<Response, ApiError> {
    let provider = provider(&app, &name)?;
    let pending = SIGN_IN
        .read(&request.headers)
        .and_then(|cookie| app.keyring.verify::<Pending>(PURPOSE, &cookie));
    let pending = pending.filter(|pending| {
        pending.provider == name
            && pending.attempt.state == callback.state
            && pending.expires_at > Utc::now()
    });
    let Some(pending) = pending else {
        return Ok(Refusal::Expired.into_response());
    };
    let mut response = arrive(&app, provider, pending, callback.code, &request)
        .await
        .into_response();
    let [(header, cleared)] = SIGN_IN.clear(&app.public_url);
    response.headers_mut().append(
        header,
        cleared
            .parse()
            .expect("a cookie without a value is a valid header"),
    );
    Ok(response)
}

async fn depart(
    app: &App,
    provider: &Provider,
    name: String,
    Begin { next, join }: Begin,
    linking: Option<UserId>,
) -> Result<(SetCookie, Url), Refusal> {
    if join
        .as_ref()
        .is_some_and(|token| token.len() > JOIN_TOKEN_BYTES)
    {
        return Err(Refusal::DeadJoinLink);
    }
    let (url, attempt) = provider
        .begin(&callback(app, &name))
        .await
        .map_err(|error| failed(&name, &error))?;
    let next = own_page(&app.public_url, &next);
    let pending = Pending {
        provider: name,
        attempt,
        next,
        linking,
        join,
        expires_at: Utc::now() + LIFETIME,
    };
    Ok((
        SIGN_IN.set(
            &app.public_url,
            &app.keyring.sign(PURPOSE, &pending),
            LIFETIME,
        ),
        url,
    ))
}

async fn arrive(
    app: &App,
    provider: &Provider,
    pending: Pending,
    code: Option<String>,
    request: &Parts,
) -> Result<(SetCookie, Redirect), Refusal> {
    let name = &pending.provider;
    let code = code.ok_or(Refusal::Denied)?;
    // Whoever signs in at a shared computer after the person has signed out must not be linked to their account.
    if pending.linking.is_some() && signed_in(app, request).await.ok() != pending.linking {
        return Err(Refusal::Expired);
    }
    let profile = provider
        .finish(&callback(app, name), &pending.attempt, &code)
        .await;
    let profile = profile.map_err(|error| failed(name, &error))?;

    let mut tx = app.store.begin().await?;
    let user = account::resolve(
        &mut tx,
        &app.settings.auth.oidc[name],
        &profile,
        pending.linking,
        pending.join.is_some(),
    )
    .await?;
    if let Some(token) = &pending.join {
        membership::join(&mut tx, token, user)
            .await?
            .ok_or(Refusal::DeadJoinLink)?;
    }
    Ok((
        session::start(app, tx, user).await?,
        Redirect::to(pending.next.as_str()),
    ))
}

fn provider<'a>(app: &'a App, name: &str) -> Result<&'a Provider, ApiError> {
    app.authority
        .providers
        .get(name)
        .ok_or_else(|| ApiError::not_found("there is no such provider"))
}

fn callback(app: &App, name: &str) -> Url {
    own_page(&app.public_url, &format!("/auth/oidc/{name}/callback"))
}

/// `path` under the public address, or the front page if it leads anywhere else.
fn own_page(public_url: &Url, path: &str) -> Url {
    let page = public_url
        .join(path)
        .ok()
        .filter(|page| page.as_str().len() <= NEXT_BYTES);
    let own = |page: &Url| {
        page.scheme() == public_url.scheme() && page.authority() == public_url.authority()
    };
    page.filter(own).unwrap_or_else(|| public_url.clone())
}

fn failed(provider: &str, error: &oidc::Error) -> Refusal {
    tracing::warn!(provider, %error, "a sign-in failed");
    Refusal::Provider
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_never_ends_on_another_site() {
        let home: Url = "https://scribe.test/".parse().unwrap();
        assert_eq!(
            own_page(&home, "/editor?itemImageId=1").as_str(),
            "https://scribe.test/editor?itemImageId=1"
        );
        for next in [
            "//other.test",
            "/\\other.test",
            "https://other.test",
            "javascript:1",
            "http://scribe.test",
            "",
        ] {
            assert_eq!(own_page(&home, next), home, "{next}");
        }
    }
}
