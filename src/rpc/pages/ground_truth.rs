use scribe_actors::pages::PageCommand;
use scribe_proto::v1 as pb;

use crate::{
    export,
    rpc::{Call, Reply, optional_id},
};

pub async fn mark(
    call: Call,
    request: pb::MarkGroundTruthRequest,
) -> Reply<pb::MarkGroundTruthResponse> {
    let mark = PageCommand::MarkGroundTruth {
        expected: request.expected_revision.into(),
        marked: request.marked,
    };
    call.command(request.item_image_id, mark).await?;
    Ok(pb::MarkGroundTruthResponse {
        marked: request.marked,
        revision: request.expected_revision,
    })
}

pub async fn export(
    call: Call,
    request: pb::ExportGroundTruthRequest,
) -> Reply<pb::ExportGroundTruthResponse> {
    let item = match request.item_id.as_str() {
        "" => None,
        id => Some(call.item(id).await?.id),
    };
    let content = export::ground_truth(&call, optional_id(request.context_id), item).await?;
    Ok(pb::ExportGroundTruthResponse {
        content: content.into(),
        filename: "ground-truth.zip".into(),
    })
}
