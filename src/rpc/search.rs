//! Search in a workspace's drafts.

use std::{collections::HashMap, ops::Range};

use scribe_actors::blocking;
use scribe_document::{
    page::Canvas,
    search::{Query, Span, Text, by_line},
};
use scribe_proto::{rpc, v1 as pb};
use scribe_store::{
    images, items,
    search::{self, Candidate, Line, Within, text_of},
};

use super::{ApiError, Call, Reply, collection, transport::Routes};

const DEFAULT_PAGES: u32 = 20;
const LINES_OF_A_HIT: usize = 5;
/// How often one call asks for more pages that may match, before it answers with what it has and a token.
const ROUNDS: usize = 40;

pub fn routes() -> Routes<Call> {
    Routes::new().unary(rpc::Search, find)
}

struct Found {
    page: Candidate,
    lines: Vec<Line>,
    spans: Vec<Span>,
}

async fn find(call: Call, request: pb::SearchRequest) -> Reply<pb::SearchResponse> {
    let query = Query::parse(&request.query, request.fuzzy)
        .map_err(|error| ApiError::invalid_argument(error.to_string()))?;
    let item = match request.item_id.as_str() {
        "" => None,
        id => Some(call.item(id).await?.id),
    };
    let collection = collection(&request.collection)?;
    let wanted = if request.page_size == 0 {
        DEFAULT_PAGES
    } else {
        request.page_size
    };
    let paging = call.paging(
        &format!(
            "search:{item:?}:{collection:?}:{}:{}",
            request.fuzzy, request.query
        ),
        wanted,
        &request.page_token,
    )?;
    let (demands, mut within) = (
        query.demands(),
        Within {
            workspace: call.workspace(),
            item,
            collection: &collection,
            after: paging.after,
        },
    );
    let mut found = Vec::new();
    for round in 1..=ROUNDS {
        // Nearly every candidate matches, unless it has yet to be indexed.
        let limit = paging.limit() * round.min(5) as i64;
        let candidates = search::candidates(&call.app.store, within, &demands, limit).await?;
        within.after = candidates
            .last()
            .copied()
            .filter(|_| candidates.len() == limit as usize);
        found.extend(call.matching(candidates, query.clone()).await?);
        if found.len() > wanted as usize || within.after.is_none() {
            break;
        }
    }
    let next_page_token = match within.after {
        Some(examined) if found.len() <= wanted as usize => paging.token(&examined),
        _ => paging.finish(&mut found, |it| it.page),
    };
    Ok(pb::SearchResponse {
        hits: call.hits(found).await?,
        next_page_token,
    })
}

impl Call {
    async fn matching(&self, candidates: Vec<Candidate>, query: Query) -> Reply<Vec<Found>> {
        let db = self.app.store.pool();
        let images: Vec<_> = candidates.iter().map(|page| page.image).collect();
        let mut lines = search::lines(db, &images).await?;
        let read = move |page: Candidate| {
            let lines = lines.remove(&page.image)?;
            Some((page, text_of(&lines), lines))
        };
        let pages =
            blocking(move || candidates.into_iter().filter_map(read).collect::<Vec<_>>()).await?;

        let open = pages
            .iter()
            .filter(|(_, text, _)| query.may_go_beyond(text));
        let open: Vec<_> = open.map(|(page, ..)| page.image).collect();
        let (mut after, mut later_lines) = (HashMap::new(), HashMap::new());
        if !open.is_empty() {
            after = search::pages_after(db, self.workspace(), &open).await?;
            let images: Vec<_> = after.values().flatten().copied().collect();
            later_lines = search::lines(db, &images).await?;
        }
        let verify = move |(page, mut text, lines): (Candidate, Text, _)| {
            let later = after.get(&page.image).into_iter().flatten();
            let mut later = later.filter_map(|image| Some(text_of(later_lines.get(image)?)));
            if let Some(next) = later.find(Text::has_body) {
                text.continue_on(&next);
            }
            let spans = query.find(&text).concat();
            (!spans.is_empty()).then_some(Found { page, lines, spans })
        };
        Ok(blocking(move || pages.into_iter().filter_map(verify).collect()).await?)
    }

    async fn hits(&self, found: Vec<Found>) -> Reply<Vec<pb::SearchHit>> {
        let (db, ids) = (
            self.app.store.pool(),
            found.iter().map(|it| it.page.image).collect::<Vec<_>>(),
        );
        let mut states = images::states_of(db, self.workspace(), &ids).await?;
        let names = items::names(
            db,
            self.workspace(),
            &states
                .values()
                .map(|it| it.image.key.item)
                .collect::<Vec<_>>(),
        )
        .await?;
        let hit = |Found { page, lines, spans }| {
            let state = states.remove(&page.image)?;
            let (canvas, item_name) = (
                self.app.actors.canvas(&state.image),
                names.get(&state.image.key.item)?.clone(),
            );
            let matches = by_line(spans);
            let shown = matches.iter().take(LINES_OF_A_HIT);
            let shown = shown.map(|(&at, ranges)| line_view(&canvas, &lines[at], ranges));
            Some(pb::SearchHit {
                item_name,
                image: Some(self.image_view(state)),
                lines: shown.collect(),
                matching_lines: matches.len() as u32,
            })
        };
        Ok(found.into_iter().filter_map(hit).collect())
    }
}

fn line_view(canvas: &Canvas, line: &Line, matches: &[Range<usize>]) -> pb::SearchLine {
    let (mut pieces, mut done) = (Vec::new(), 0);
    let mut add = |range: Range<usize>, matched| {
        pieces.extend((!range.is_empty()).then(|| pb::SearchPiece {
            text: line.text[range].to_owned(),
            matched,
        }))
    };
    for range in matches {
        add(done..range.start, false);
        add(range.clone(), true);
        done = range.end;
    }
    add(done..line.text.len(), false);
    let bounds = line.bounds;
    pb::SearchLine {
        annotation_id: canvas.annotation_id(line.key),
        pieces,
        x: bounds.x,
        y: bounds.y,
        width: bounds.width,
        height: bounds.height,
    }
}
