//! What every outgoing request has in common.

use std::time::{Duration, SystemTime};

use http::{HeaderMap, header::RETRY_AFTER};
use reqwest::{ClientBuilder, redirect};
use url::Url;

/// A server that asks for a longer pause is asked again after this one.
pub(crate) const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("the setting {key} {problem}")]
    Setting { key: String, problem: String },
    #[error(
        "the HTTP client could not start; check that the system's CA certificates are installed"
    )]
    Client(#[from] reqwest::Error),
}

impl SetupError {
    pub(crate) fn setting(key: impl Into<String>, problem: impl Into<String>) -> Self {
        Self::Setting {
            key: key.into(),
            problem: problem.into(),
        }
    }
}

/// A redirect or a proxy would take a request, and its credential, to an address that nobody checked.
pub(crate) fn builder() -> ClientBuilder {
    reqwest::Client::builder()
        .redirect(redirect::Policy::none())
        .no_proxy()
        .connect_timeout(Duration::from_secs(10))
        .user_agent(concat!("Scribe/", env!("CARGO_PKG_VERSION")))
}

/// Refuses an operator's URL that routes cannot be added to.
pub(crate) fn check_base(key: &str, url: &Url) -> Result<(), SetupError> {
    let bare = url.username().is_empty() && url.password().is_none() && url.query().is_none();
    if matches!(url.scheme(), "http" | "https") && bare && url.fragment().is_none() {
        return Ok(());
    }
    Err(SetupError::setting(
        key,
        "must be an http or https URL without credentials, query or fragment",
    ))
}

/// `path` below `base`, whether or not that ends in a slash.
pub(crate) fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!(
        "{}/{}",
        base.path().trim_end_matches('/'),
        path.trim_start_matches('/')
    ));
    url
}

/// The pause that `Retry-After` asks for, in seconds or as a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let pause = match value.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => httpdate::parse_http_date(value)
            .ok()?
            .duration_since(SystemTime::now())
            .unwrap_or_default(),
    };
    Some(pause.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_as_seconds_or_a_date_and_capped() {
        let read = |value: &str| {
            retry_after(&HeaderMap::from_iter([(
                RETRY_AFTER,
                value.parse().unwrap(),
            )]))
        };
        assert_eq!(read("7"), Some(Duration::from_secs(7)));
        assert_eq!(read("18446744073709551615"), Some(LONGEST_RETRY_AFTER));
        assert_eq!(read("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        assert_eq!(
            read("Fri, 01 Jan 2500 00:00:00 GMT"),
            Some(LONGEST_RETRY_AFTER)
        );
        assert_eq!(read("soon"), None);
    }
}
