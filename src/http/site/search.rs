//! The search page, and a page with a search's words marked. Neither is cached.

use axum::response::Response;
use http::{HeaderMap, StatusCode};
use scribe_actors::publishing::{HitLine, Narrowing, manifest_page};
use scribe_document::{presentation::Passage, search::Query};
use scribe_domain::WorkspaceId;
use scribe_site::{Found, Hit, Outcome, Paging, SearchForm, SearchView};
use scribe_store::publications;

use super::{
    overview::Overview,
    pages,
    visit::{HTML, Visit, prepare},
};
use crate::{
    error::Reply,
    http::public::{QUERY_BYTES, nothing_published},
};

const HITS_PER_PART: usize = 10;

pub async fn results(visit: &Visit, workspace: WorkspaceId) -> Reply<Response> {
    let overview = Overview::of(visit, workspace).await?;
    let site = overview.site.clone().ok_or_else(nothing_published)?;
    let form = SearchForm {
        query: visit.parameter("q"),
        collection: visit.parameter("collection"),
        field: visit.parameter("field"),
    };
    let asked = parse(&form.query).and_then(|query| Ok((query, narrowing(&overview, &form)?)));
    let (status, outcome) = match asked {
        _ if form.query.is_empty() => (StatusCode::OK, Outcome::NotAsked),
        Err(why) => (StatusCode::BAD_REQUEST, Outcome::Refused(why)),
        Ok((query, narrowing)) => {
            let hits = hits(visit, workspace, &query, &narrowing).await?;
            (StatusCode::OK, hits)
        }
    };
    let shell = visit.shell(workspace, Some(site));
    let page = prepare(HTML, move || {
        let choices = &overview.choices;
        SearchView {
            form,
            choices,
            outcome,
        }
        .render(&shell)
    });
    let mut response = visit
        .queues
        .texts
        .run(page)
        .await?
        .answer(&visit.request, HeaderMap::new());
    if response.status().is_success() {
        *response.status_mut() = status;
    }
    Ok(response)
}

pub async fn on_page(visit: &Visit, passage: Passage) -> Reply<Response> {
    let (text, actors) = (visit.parameter("q"), &visit.app.actors);
    let search = match parse(&text) {
        Ok(query) => {
            let lines = actors.find_on_published_page(passage.image, &query).await?;
            Some((text, found(lines)))
        }
        Err(_) => None,
    };
    let page = visit.queues.texts.run(pages::page(visit, passage, search));
    Ok(page.await?.answer(&visit.request, HeaderMap::new()))
}

fn parse(text: &str) -> Result<Query, String> {
    if text.len() > QUERY_BYTES {
        return Err(format!("a query is at most {QUERY_BYTES} bytes"));
    }
    Query::parse(text, false).map_err(|error| error.to_string())
}

/// A private collection or field is refused in the same words as one that does not exist.
fn narrowing(overview: &Overview, form: &SearchForm) -> Result<Narrowing, String> {
    let mut narrowing = Narrowing::default();
    if !form.collection.is_empty() {
        let path = overview.path(&form.collection);
        narrowing.collection = path.ok_or("there is no such collection")?.clone();
    }
    if !form.field.is_empty() {
        let labels = overview.choices.fields.iter().map(|(label, _)| label);
        let readings = labels.filter_map(|label| {
            let value = form.field.strip_prefix(label)?.strip_prefix(": ")?;
            Some((label.clone(), value.to_owned()))
        });
        let field = readings.max_by_key(|(label, _)| label.len());
        let field = field.filter(|(_, value)| !value.contains('\0'));
        narrowing.field = Some(field.ok_or("there is no such field")?);
    }
    Ok(narrowing)
}

async fn hits(
    visit: &Visit,
    workspace: WorkspaceId,
    query: &Query,
    narrowing: &Narrowing,
) -> Reply<Outcome> {
    let part = visit.part()?.unwrap_or(1).max(1);
    let (app, skip) = (&visit.app, (part - 1).saturating_mul(HITS_PER_PART));
    let search = app
        .actors
        .search_published(workspace, query, narrowing, skip, HITS_PER_PART);
    let matched = search.await?;
    let describe = async {
        let mut hits = Vec::new();
        for hit in matched.pages {
            if let Some(page) = publications::snapshot(app.store.pool(), hit.image.image).await? {
                hits.push(Hit {
                    record: visit.record(hit.image).await?.0,
                    canvas: manifest_page(&page.image)?,
                    lines: found(hit.lines),
                });
            }
        }
        Ok(hits)
    };
    Ok(Outcome::Hits {
        hits: visit.queues.texts.run(describe).await?,
        total: matched.total,
        is_total_exact: matched.is_total_exact,
        // A count that was not exact may have promised more parts than there are.
        paging: Paging {
            part,
            parts: matched.total.div_ceil(HITS_PER_PART),
        },
    })
}

fn found(lines: Vec<HitLine>) -> Vec<Found> {
    Vec::from_iter(lines.into_iter().map(|line| Found {
        line: line.key.into(),
        text: line.text,
        bounds: line.bounds,
        matches: line.matches,
        words: line.words,
    }))
}
