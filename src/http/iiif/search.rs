//! Content Search. It reads published pages and nothing else, so no draft can be found through it.

use scribe_actors::{
    blocking,
    publishing::{Searched, Start},
};
use scribe_document::{
    presentation::{CollectionId, HITS_ON_A_PAGE, Resource, SearchApi, SearchRequest},
    search::{Query, QueryError},
};
use scribe_domain::ImageId;
use serde_json::Value;

use crate::{
    app::App,
    http::public::{QUERY_BYTES, nothing_published},
    rpc::{ApiError, Reply},
};

const UNSUPPORTED: [&str; 4] = ["motivation", "date", "user", "min"];

/// `path` is the owner's, `search` or `autocomplete`, and the version.
pub async fn answer(app: &App, path: &str, parameters: &str) -> Reply<Value> {
    let [version, service @ ("search" | "autocomplete"), owner] =
        path.rsplitn(3, '/').collect::<Vec<_>>()[..]
    else {
        return Err(nothing_published());
    };
    let searched = searched(owner).ok_or_else(nothing_published)?;
    let api = match version {
        "1" => SearchApi::One,
        "2" => SearchApi::Two,
        _ => return Err(nothing_published()),
    };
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
    let page: usize = parameter("page")
        .map_or(Ok(0), |page| page.parse())
        .map_err(|_| ApiError::invalid_argument("page takes a number"))?;
    let ignored = UNSUPPORTED
        .into_iter()
        .filter(|name| parameter(name).is_some())
        .collect();

    let address = |service| format!("{}/{owner}/{service}/{version}", app.actors.site.base());
    let escaped: String = url::form_urlencoded::byte_serialize(text.as_bytes()).collect();
    let url = format!("{}?q={escaped}", address(service));
    let request = move |url| SearchRequest {
        api,
        url,
        page,
        ignored,
    };

    if service == "autocomplete" {
        let words = app.actors.published_words(&searched, &text).await?;
        let (counts, are_whole) = words.ok_or_else(nothing_published)?;
        return Ok(request(url).suggest(counts, are_whole, &address("search")));
    }
    let query = match Query::parse(&text, false) {
        Ok(query) => Some(query),
        Err(QueryError::Empty) => None,
        Err(error) => return Err(ApiError::invalid_argument(error.to_string())),
    };
    let start = parameter("from").as_deref().and_then(start);
    let before = page.saturating_mul(HITS_ON_A_PAGE);
    let hits = app
        .actors
        .content_search(&searched, query.as_ref(), start, before)
        .await?;
    let hits = hits.ok_or_else(nothing_published)?;
    Ok(blocking(move || request(url).answer(&hits)).await?)
}

fn searched(owner: &str) -> Option<Searched> {
    if let Some(collection) = owner.strip_prefix("within/") {
        return CollectionId::parse(collection).map(Searched::Collection);
    }
    Some(match Resource::parse(&format!("{owner}/manifest"))? {
        Resource::ItemManifest(item) => Searched::Item(item),
        Resource::Image(image, _) => Searched::Page(image),
    })
}

fn start(from: &str) -> Option<Start> {
    let (page, skip) = from.split_once('.')?;
    Some(Start {
        page: ImageId(page.parse().ok()?),
        skip: skip.parse().ok()?,
    })
}
