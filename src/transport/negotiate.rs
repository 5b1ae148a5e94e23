//! What a request's headers say of the answer that it wants.

use http::{
    HeaderMap, HeaderName,
    header::{ACCEPT_ENCODING, IF_NONE_MATCH},
};

pub fn accepts_gzip(request: &HeaderMap) -> bool {
    entries(request, ACCEPT_ENCODING).any(|entry| {
        let (encoding, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        encoding.trim() == "gzip"
            && weight
                .trim()
                .strip_prefix("q=")
                .and_then(|q| q.parse().ok())
                != Some(0.0)
    })
}

/// Whether the client has what `tag` names.
pub fn is_cached(request: &HeaderMap, tag: impl AsRef<[u8]>) -> bool {
    entries(request, IF_NONE_MATCH)
        .any(|held| held == "*" || held.trim_start_matches("W/").as_bytes() == tag.as_ref())
}

fn entries(request: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    request
        .get_all(name)
        .into_iter()
        .filter_map(|line| line.to_str().ok())
        .flat_map(|line| line.split(','))
        .map(str::trim)
}
