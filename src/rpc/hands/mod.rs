//! HandService.

mod learning;
mod view;

use scribe_actors::blocking;
use scribe_document::file_names;
use scribe_domain::HandId;
use scribe_proto::{rpc, v1 as pb};
use scribe_store::hands::{self, Hand};

use super::{ApiError, Call, Reply, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::LearnHand, learning::start)
        .unary(rpc::GetLearning, learning::get)
        .unary(rpc::UseHand, learning::choose)
        .unary(rpc::SetKeepLearning, learning::keep)
        .unary(rpc::ListHands, list)
        .unary(rpc::CancelHand, cancel)
        .unary(rpc::DeleteHand, delete)
        .unary(rpc::DownloadHand, download)
        .unary(rpc::UploadHand, upload)
}

async fn list(call: Call, _: pb::ListHandsRequest) -> Reply<pb::ListHandsResponse> {
    let found = hands::list(call.app.store.pool(), call.workspace(), None).await?;
    Ok(pb::ListHandsResponse {
        hands: found.into_iter().map(view::hand).collect(),
    })
}

async fn cancel(call: Call, request: pb::CancelHandRequest) -> Reply<pb::CancelHandResponse> {
    call.app
        .actors
        .cancel_hand(call.workspace(), request.hand_id.into())
        .await?;
    Ok(pb::CancelHandResponse {})
}

async fn delete(call: Call, request: pb::DeleteHandRequest) -> Reply<pb::DeleteHandResponse> {
    call.app
        .actors
        .delete_hand(call.workspace(), request.hand_id.into())
        .await?;
    Ok(pb::DeleteHandResponse {})
}

async fn download(call: Call, request: pb::DownloadHandRequest) -> Reply<pb::DownloadHandResponse> {
    let hand = call.hand(request.hand_id.into()).await?;
    // The file quotes the pages.
    call.principal
        .require(scribe_domain::Scope::AnnotationsRead)?;
    if hand.model().is_none() {
        return Err(ApiError::failed_precondition(
            "this hand has not been learnt",
        ));
    } else if hand.holds_withheld {
        return Err(ApiError::failed_precondition(
            "this hand holds the text of a page that has been withheld or removed since; learn again, and download the new one",
        ));
    }
    Ok(pb::DownloadHandResponse {
        file: call.app.actors.hand_file(call.workspace(), hand.id).await?,
        filename: format!("{}.hand", file_names::safe(&hand.name)),
    })
}

async fn upload(call: Call, request: pb::UploadHandRequest) -> Reply<pb::UploadHandResponse> {
    call.app.actors.reading_with(None)?;
    let file = request.file.clone();
    let checked = blocking(move || scribe_engines::HandModel::from_bytes(&file).map(drop)).await?;
    checked.map_err(|error| ApiError::invalid_argument(error.to_string()))?;
    let (user, name) = (call.principal.author.user_id, request.name.trim());
    let hand = call
        .app
        .actors
        .upload_hand(call.workspace(), user, name, request.file)
        .await?;
    Ok(pb::UploadHandResponse {
        hand: Some(view::hand(call.hand(hand).await?)),
    })
}

impl Call {
    pub(super) async fn hand(&self, id: HandId) -> Reply<Hand> {
        hands::get(self.app.store.pool(), self.workspace(), id)
            .await?
            .ok_or(ApiError::missing("hand"))
    }
}
