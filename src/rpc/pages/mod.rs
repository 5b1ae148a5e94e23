//! The page of an image: reading and saving it, its history, edits of a draft, and exports.

mod changes;
mod drafts;
mod exports;
mod ground_truth;
mod history;
mod newest;

use scribe_proto::rpc;
use scribe_store::{
    images::Image,
    pages::{self, Current},
};

use super::{ApiError, Call, Reply, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::GetAnnotationPage, newest::get)
        .unary(rpc::SaveAnnotationPage, newest::save)
        .unary(rpc::SavePageChanges, changes::save)
        .unary(rpc::GetPageChanges, changes::get)
        .unary(rpc::SearchAnnotations, newest::filter)
        .unary(rpc::GetAnnotation, newest::annotation)
        .unary(rpc::ListPageRevisions, history::list)
        .unary(rpc::GetPageRevision, history::get)
        .unary(rpc::RestorePageRevision, history::restore)
        .unary(rpc::GetOcrRun, history::baseline)
        .unary(rpc::SplitLineIntoWords, drafts::split_line_into_words)
        .unary(rpc::SplitPageIntoWords, drafts::split_page_into_words)
        .unary(rpc::SplitLineIntoTwoLines, drafts::split_line_in_two)
        .unary(rpc::JoinLines, drafts::join_lines)
        .unary(rpc::JoinWordsIntoLine, drafts::join_words)
        .unary(rpc::ExportAnnotationPage, exports::page)
        .unary(rpc::PrepareItemExport, exports::prepare_item)
        .unary(rpc::MarkGroundTruth, ground_truth::mark)
        .unary(rpc::ExportGroundTruth, ground_truth::export)
}

impl Call {
    pub(super) async fn newest(&self, image: &Image) -> Reply<Current> {
        pages::get(self.app.store.pool(), &self.app.actors.site, image)
            .await?
            .ok_or(ApiError::missing("image"))
    }
}
