//! Which site's page made a browser send a request.

use http::{
    HeaderMap,
    header::{HOST, ORIGIN},
};
use url::Url;

use crate::error::ApiError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Own,
    Foreign,
    /// Not a browser, or a navigation that the person began.
    Unstated,
}

impl Origin {
    /// A page cannot set any of these headers. `Host` counts because one server has several names, such as
    /// `localhost` and `127.0.0.1`, and a cookie belongs to the name that it was set under.
    pub(super) fn of(headers: &HeaderMap, public_url: &Url) -> Self {
        let text = |name: &str| {
            headers
                .get(name)
                .map(|value| value.to_str().unwrap_or_default())
        };
        let own = |origin: &str| {
            origin == public_url.origin().ascii_serialization()
                || text(HOST.as_str())
                    .is_some_and(|host| origin == format!("{}://{host}", public_url.scheme()))
        };
        match (text("sec-fetch-site"), text(ORIGIN.as_str())) {
            (Some("same-origin"), _) => Self::Own,
            (_, Some(origin)) if own(origin) => Self::Own,
            (None | Some("none"), None) => Self::Unstated,
            _ => Self::Foreign,
        }
    }
}

pub fn require_own(headers: &HeaderMap, public_url: &Url) -> Result<(), ApiError> {
    if Origin::of(headers, public_url) == Origin::Own {
        Ok(())
    } else {
        Err(foreign())
    }
}

pub(super) fn foreign() -> ApiError {
    ApiError::permission_denied(
        "this must come from Scribe's own pages; other programs use an API key",
    )
}
