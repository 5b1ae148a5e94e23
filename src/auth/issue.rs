//! New credentials. Each is random, leaves here once, and is stored only as its digest.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use chrono::{DateTime, Utc};
use scribe_domain::{ScopeSet, UserId, limits::WORKSPACE_RECORDS};
use scribe_store::{
    Error, PlainTransaction, Store,
    identity::{
        Digest,
        join_links::{self, JoinLink, NewJoinLink},
        keys::{self, ApiKey, NewKey},
        links::{self, Link},
        sessions::{self, Review},
        users, workspaces,
    },
};
use url::Url;

use super::profile;
use crate::error::ApiError;

const PASSWORD_LINK_LIFETIME: Duration = Duration::from_secs(3 * 24 * 3600);

/// 48 characters.
fn random() -> String {
    URL_SAFE_NO_PAD.encode(rand::random::<[u8; 36]>())
}

pub(super) fn key_text() -> String {
    format!("scribe_{}", random())
}

pub async fn key(tx: &mut PlainTransaction, new: &NewKey) -> Result<(ApiKey, String), ApiError> {
    ScopeSet::parse(&new.scopes)
        .map_err(|unknown| ApiError::invalid_argument(unknown.to_string()))?;
    if new.expires_at.is_some_and(|expiry| expiry <= Utc::now()) {
        return Err(ApiError::invalid_argument(
            "the key's expiry must be in the future",
        ));
    }
    if !workspaces::lock(tx, new.workspace).await? {
        return Err(ApiError::not_found("there is no such workspace"));
    }
    room_for_another("keys", keys::list(&mut **tx, new.workspace).await?.len())?;
    let key = key_text();
    Ok((keys::insert(tx, new, &key).await?, key))
}

/// The value of a new session's cookie.
pub async fn session(
    tx: &mut PlainTransaction,
    user: UserId,
    review: Option<&Review>,
    lifetime: Duration,
) -> Result<String, Error> {
    let session = random();
    sessions::insert(&mut **tx, &Digest::of(&session), user, review, lifetime).await?;
    Ok(session)
}

/// A one-time link, and when it expires.
pub async fn link(
    store: &Store,
    public_url: &Url,
    link: &Link,
    lifetime: Duration,
) -> Result<(Url, DateTime<Utc>), Error> {
    let token = random();
    let expires_at = links::insert(store.pool(), &Digest::of(&token), link, lifetime).await?;
    let mut url = public_url.clone();
    url.set_path(if matches!(link, Link::Review(..)) {
        "/auth/review"
    } else {
        "/set-password"
    });
    url.query_pairs_mut().append_pair("token", &token);
    Ok((url, expires_at))
}

pub async fn password_link(
    store: &Store,
    public_url: &Url,
    email: &str,
) -> Result<(Url, DateTime<Utc>), ApiError> {
    let user = users::by_email(store.pool(), profile::email(email)?).await?;
    let user = user.ok_or_else(|| {
        ApiError::not_found("nobody has this address; add them to a workspace first")
    })?;
    if user.disabled {
        return Err(ApiError::failed_precondition(
            "this user is disabled; enable them first",
        ));
    }
    Ok(link(
        store,
        public_url,
        &Link::SetPassword(user.id),
        PASSWORD_LINK_LIFETIME,
    )
    .await?)
}

pub async fn join_link(
    tx: &mut PlainTransaction,
    public_url: &Url,
    new: &NewJoinLink<'_>,
) -> Result<(JoinLink, Url), ApiError> {
    workspaces::lock(tx, new.workspace).await?;
    room_for_another(
        "join links",
        join_links::list(&mut **tx, new.workspace).await?.len(),
    )?;
    let token = random();
    let digest = Digest::of(&token);
    join_links::insert(tx, &digest, new).await?;
    let link = join_links::find(&mut **tx, &digest).await?;
    let link = link.ok_or_else(|| {
        ApiError::permission_denied("you are no longer an admin of this workspace")
    })?;
    let mut url = public_url.clone();
    url.set_path("/join");
    url.query_pairs_mut().append_pair("token", &token);
    Ok((link, url))
}

pub fn room_for_another(records: &str, count: usize) -> Result<(), ApiError> {
    if count < WORKSPACE_RECORDS as usize {
        return Ok(());
    }
    let message =
        format!("a workspace has at most {WORKSPACE_RECORDS} {records}; remove one first");
    Err(ApiError::resource_exhausted(message))
}
