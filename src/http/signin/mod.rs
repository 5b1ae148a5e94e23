//! How a browser gets and gives up its session cookie. docs/programmer/routes.md lists the endpoints.

mod account;
mod join;
mod oidc;
mod passwords;
mod session;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, FromRequest, Request},
    middleware::map_response,
    response::Response,
    routing::{get, post},
};
use http::{HeaderValue, StatusCode, header::CACHE_CONTROL, request::Parts};
use scribe_domain::UserId;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{app::App, auth::origin, rpc::ApiError};

const BODY_BYTES: usize = 16 * 1024;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/auth/methods", get(session::methods))
        .route("/auth/sign-in", post(passwords::sign_in))
        .route("/auth/link", post(passwords::describe_link))
        .route("/auth/set-password", post(passwords::set))
        .route("/auth/change-password", post(passwords::change_password))
        .route("/auth/password-links", post(passwords::issue_link))
        .route("/auth/join-link", post(join::describe))
        .route("/auth/join", post(join::accept))
        .route("/auth/sign-up", post(join::sign_up))
        .route(
            "/auth/oidc/{name}",
            get(oidc::begin).post(oidc::begin_linking),
        )
        .route("/auth/oidc/{name}/callback", get(oidc::finish))
        // A mail filter that probes the link with HEAD must not use it up.
        .route(
            "/auth/review",
            get(session::review).head(StatusCode::NO_CONTENT),
        )
        .route("/logout", post(session::sign_out))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
        .layer(map_response(async |mut response: Response| {
            response
                .headers_mut()
                .insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
            response
        }))
}

/// A JSON body that one of our own pages sent. Otherwise another site could sign a visitor in to its account.
struct Submitted<T>(T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Submitted<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, ApiError> {
        origin::require_own(request.headers(), &app.public_url)?;
        // The parser's own message would quote a password.
        let body = axum::Json::from_request(request, app).await.map_err(|_| {
            let message = format!(
                "send application/json of at most {BODY_BYTES} bytes, with this endpoint's fields"
            );
            ApiError::invalid_argument(message)
        })?;
        Ok(Self(body.0))
    }
}

/// The body that names a link.
#[derive(Deserialize)]
struct Token {
    token: String,
}

async fn signed_in(app: &App, request: &Parts) -> Result<UserId, ApiError> {
    let principal = app.authenticate(request).await?;
    let principal = principal.ok_or_else(|| ApiError::unauthenticated("sign in first"))?;
    principal
        .person()
        .ok_or_else(|| ApiError::permission_denied("only a signed-in person may do this"))
}
