//! Content Search. It reads published snapshots and nothing else, so no draft can be found through it.

use std::sync::Arc;

use scribe_actors::blocking;
use scribe_document::{
    presentation::{Resource, SearchApi, SearchRequest},
    search::{Query, QueryError},
};
use serde_json::Value;

use super::nothing_published;
use crate::{
    app::App,
    http::cache::Cache,
    rpc::{ApiError, Reply},
};

const QUERY_BYTES: usize = 1000;
const UNSUPPORTED: [&str; 4] = ["motivation", "date", "user", "min"];

/// `service` is `search` or `autocomplete`.
pub async fn answer(
    app: Arc<App>,
    cache: &Cache,
    [owner, service, version]: [&str; 3],
    parameters: &str,
) -> Reply<Value> {
    let manifest = Resource::parse(&format!("{owner}/manifest")).ok_or_else(nothing_published)?;
    let api = [("1", SearchApi::One), ("2", SearchApi::Two)]
        .into_iter()
        .find(|(name, _)| *name == version)
        .ok_or_else(nothing_published)?
        .1;
    let parameters: Vec<_> = url::form_urlencoded::parse(parameters.as_bytes())
        .into_owned()
        .collect();
    let parameter = |wanted: &str| {
        parameters
            .iter()
            .find(|(name, value)| name == wanted && !value.is_empty())
            .map(|(_, value)| value.clone())
    };
    let text = Some(parameter("q").unwrap_or_default()).filter(|text| text.len() <= QUERY_BYTES);
    let text = text
        .ok_or_else(|| ApiError::invalid_argument(format!("q is at most {QUERY_BYTES} bytes")))?;
    let page = parameter("page")
        .map_or(Ok(0), |page| page.parse())
        .map_err(|_| ApiError::invalid_argument("page takes a number"))?;
    let ignored = UNSUPPORTED
        .into_iter()
        .filter(|name| parameter(name).is_some())
        .collect();

    let pages = cache
        .searchable(&app, manifest)
        .await?
        .ok_or_else(nothing_published)?;
    let address = |service| format!("{}/{owner}/{service}/{version}", app.actors.site.base());
    let url = format!(
        "{}?q={}",
        address(service),
        url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>()
    );
    let (search_url, is_search) = (address("search"), service == "search");
    blocking(move || {
        let request = SearchRequest {
            api,
            url: &url,
            page,
            ignored,
        };
        match Query::parse(&text, false) {
            _ if !is_search => Ok(pages.autocomplete(&text, &search_url, &request)),
            Ok(query) => Ok(pages.search(Some(&query), &request)),
            Err(QueryError::Empty) => Ok(pages.search(None, &request)),
            Err(error) => Err(ApiError::invalid_argument(error.to_string())),
        }
    })
    .await?
}
