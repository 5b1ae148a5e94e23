//! The preview of a replacement.

use futures::{StreamExt, stream};
use scribe_document::{
    page::{Canvas, Matches},
    search::Literal,
};
use scribe_domain::{CollectionPath, ImageId, PageState, Selection};
use scribe_proto::v1 as pb;
use scribe_store::{
    images, items, pages,
    search::{self, Within},
};

use crate::rpc::{Call, Reply};

const PAGES_OF_A_CALL: u32 = 1000;
/// On one page too. Its further matches show once these are replaced.
const MATCHES_OF_A_CALL: usize = 5000;
const PAGES_AT_ONCE: usize = 4;

pub async fn preview(
    call: Call,
    request: pb::PreviewReplacementRequest,
) -> Reply<pb::PreviewReplacementResponse> {
    let selection = call.existing(request.selection).await?;
    let literal = Literal::new(&request.find, request.ignore_case, request.inside_words);
    let list = format!("replace:{selection:?}:{literal:?}");
    let paging = call.paging(&list, PAGES_OF_A_CALL, &request.page_token)?;
    let (item, collection) = match selection {
        Selection::Item(item) => (Some(item), CollectionPath::default()),
        Selection::Collection(path) => (None, path),
    };
    let within = Within {
        workspace: call.workspace(),
        item,
        collection: &collection,
        after: paging.after,
    };
    let (store, demands) = (&call.app.store, literal.demands());
    let candidates = search::candidates(store, within, &demands, paging.limit()).await?;
    let taken = candidates.iter().take(PAGES_OF_A_CALL as usize);
    let ids: Vec<_> = taken.map(|page| page.image).collect();

    let (pages, read) = call.matched_pages(&ids, &literal).await?;
    let last = candidates[..read].last();
    let last = last.filter(|_| read < candidates.len());
    Ok(pb::PreviewReplacementResponse {
        pages,
        next_page_token: last.map(|page| paging.token(page)).unwrap_or_default(),
    })
}

impl Call {
    /// Also answers how many of the pages it read.
    async fn matched_pages(
        &self,
        ids: &[ImageId],
        literal: &Literal,
    ) -> Reply<(Vec<pb::MatchedPage>, usize)> {
        let (db, workspace) = (self.app.store.pool(), self.workspace());
        let mut states = images::states_of(db, workspace, ids).await?;
        let items: Vec<_> = states.values().map(|it| it.image.key.item).collect();
        let names = &items::names(db, workspace, &items).await?;
        let matched = |id: &ImageId| {
            let (state, literal) = (states.remove(id), literal.clone());
            async move {
                let Some(state) = state else { return Ok(None) };
                let Some(current) = pages::get(db, &self.app.actors.site, &state.image).await?
                else {
                    return Reply::Ok(None);
                };
                let lines = pages::off_thread(move || {
                    let found = current.page.matches(&literal, MATCHES_OF_A_CALL);
                    Vec::from_iter(found.into_iter().map(|it| view(current.page.canvas(), it)))
                });
                let lines = lines.await;
                Ok((!lines.is_empty()).then(|| pb::MatchedPage {
                    item_name: names
                        .get(&state.image.key.item)
                        .cloned()
                        .unwrap_or_default(),
                    reopens: state.state == PageState::Approved,
                    image: Some(self.image_view(state)),
                    lines,
                }))
            }
        };
        let reads: Vec<_> = ids.iter().map(matched).collect();
        let mut reads = stream::iter(reads).buffered(PAGES_AT_ONCE);
        let (mut pages, mut read, mut matches) = (Vec::new(), 0, 0);
        while matches < MATCHES_OF_A_CALL
            && let Some(page) = reads.next().await
        {
            read += 1;
            if let Some(page) = page? {
                matches += page.lines.iter().map(|it| it.matches.len()).sum::<usize>();
                pages.push(page);
            }
        }
        Ok((pages, read))
    }
}

fn view(
    canvas: &Canvas,
    Matches {
        stretches,
        mark,
        boxes,
    }: Matches,
) -> pb::MatchedLine {
    let (text, mut counted) = (&stretches.text, (0, 0));
    let mut characters = |to: usize| {
        let (bytes, characters) = counted;
        counted = (to, characters + text[bytes..to].chars().count() as u32);
        counted.1
    };
    let matches = stretches.ranges.iter().zip(boxes);
    let matches = matches.map(|(range, bounds)| pb::TextMatch {
        start: characters(range.start),
        end: characters(range.end),
        x: bounds.x,
        y: bounds.y,
        width: bounds.width,
        height: bounds.height,
    });
    pb::MatchedLine {
        annotation_id: canvas.annotation_id(stretches.line),
        matches: matches.collect(),
        text: stretches.text,
        mark: mark
            .map(|kind| kind.as_ref().to_owned())
            .unwrap_or_default(),
    }
}
