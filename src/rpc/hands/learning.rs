//! The learning of one item or collection.

use scribe_actors::hands::DEFAULT_MINUTES;
use scribe_domain::{
    Scope,
    hand::{LEAST_LINES, lines_worth_correcting},
};
use scribe_proto::v1 as pb;
use scribe_store::hands::{self, defaults, lessons};

use super::view;
use crate::rpc::{Call, Reply, optional_id};

const HANDS_SHOWN: usize = 20;
/// Whether drafts are poor is judged by so many of the latest.
const RECENT_PAGES: usize = 5;

pub async fn start(call: Call, request: pb::LearnHandRequest) -> Reply<pb::LearnHandResponse> {
    let selection = call.existing(request.selection).await?;
    let minutes = if request.minutes > 0.0 {
        request.minutes
    } else {
        DEFAULT_MINUTES
    };
    let hand = call
        .app
        .actors
        .learn_hand(
            call.workspace(),
            &selection,
            call.principal.author.user_id,
            minutes,
        )
        .await?;
    Ok(pb::LearnHandResponse {
        hand: Some(view::hand(call.hand(hand).await?)),
    })
}

pub async fn get(call: Call, request: pb::GetLearningRequest) -> Reply<pb::GetLearningResponse> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let selection = call.selection(request.selection).await?;
    let stock = lessons::stock(db, workspace, &selection, None).await?;
    let found = hands::list(db, workspace, Some(&selection)).await?;
    let latest = found
        .iter()
        .find_map(|hand| Some((hand.lines as u32, &hand.exam.as_ref()?.0)));
    let lines_worth_correcting = lines_worth_correcting(stock.lines as u32, latest);
    let mut shown = Vec::new();
    for hand in found.into_iter().take(HANDS_SHOWN) {
        let pages = if call.principal.has(Scope::AnnotationsRead) {
            lessons::of(db, workspace, hand.id).await?
        } else {
            Vec::new()
        };
        shown.push(view::with_pages(view::hand(hand), pages));
    }
    let about = call.app.actors.about(workspace, &selection).await?;
    let in_use = match defaults::nearest(db, workspace, about.item, &about.collection).await? {
        Some(hand) => hands::get(db, workspace, hand).await?,
        None => None,
    };
    let drafts = lessons::draft_errors(db, workspace, &selection).await?;
    let recent = || drafts.iter().take(RECENT_PAGES);
    let errors: i64 = recent().map(|page| i64::from(page.errors)).sum();
    let learners = defaults::learners(db, Some(workspace)).await?;
    Ok(pb::GetLearningResponse {
        pages: stock.pages as u32,
        lines: stock.lines as u32,
        least_lines: LEAST_LINES,
        lines_worth_correcting,
        hands: shown,
        in_use: in_use.map(view::hand),
        keep_learning: learners.iter().any(|it| it.selection == selection),
        drafts_are_poor: 10 * errors > recent().map(|page| page.characters).sum(),
        history: drafts.iter().rev().map(view::page_errors).collect(),
    })
}

pub async fn choose(call: Call, request: pb::UseHandRequest) -> Reply<pb::UseHandResponse> {
    let selection = call.existing(request.selection).await?;
    call.app
        .actors
        .use_hand(call.workspace(), &selection, optional_id(request.hand_id))
        .await?;
    Ok(pb::UseHandResponse {})
}

pub async fn keep(
    call: Call,
    request: pb::SetKeepLearningRequest,
) -> Reply<pb::SetKeepLearningResponse> {
    // It goes on to reprocess pages.
    call.principal.require(Scope::ItemsWrite)?;
    let selection = call.existing(request.selection).await?;
    let user = request
        .keep_learning
        .then_some(call.principal.author.user_id);
    call.app
        .actors
        .keep_learning(call.workspace(), &selection, user)
        .await?;
    Ok(pb::SetKeepLearningResponse {})
}
