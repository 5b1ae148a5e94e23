//! ProjectService.

mod activity;
mod collections;
mod fixes;
mod guidelines;
mod jobs;
mod metadata;
mod release;
mod review;
mod selection;
mod shown;

use scribe_proto::rpc;

use super::{Call, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::ListCollections, collections::list)
        .unary(rpc::ListGuidelines, guidelines::list)
        .unary(rpc::SaveGuidelines, guidelines::save)
        .unary(rpc::DescribeItem, metadata::describe)
        .unary(rpc::ApplyMetadataSheet, metadata::apply_sheet)
        .unary(rpc::ExportMetadataSheet, metadata::export_sheet)
        .unary(rpc::InsertPage, fixes::insert)
        .unary(rpc::MovePage, fixes::reorder)
        .unary(rpc::RelabelPage, fixes::relabel)
        .unary(rpc::RemovePage, fixes::remove)
        .unary(rpc::TurnPage, fixes::turn)
        .unary(rpc::ReplacePageImage, fixes::replace)
        .unary(rpc::UpdatePageText, fixes::update_text)
        .unary(rpc::SetPageState, review::set_state)
        .unary(rpc::AssignItems, review::assign)
        .unary(rpc::OpenPage, review::open)
        .unary(rpc::NextPage, review::next)
        .unary(rpc::ListReturnedPages, review::returned)
        .unary(rpc::GetActivity, activity::get)
        .unary(rpc::GetJobSummary, jobs::summarize)
        .unary(rpc::CancelJobs, jobs::cancel)
        .unary(rpc::RetryJobs, jobs::retry)
        .unary(rpc::ReprocessPages, jobs::reprocess)
        .unary(rpc::Withhold, release::withhold)
        .unary(rpc::LiftWithholding, release::lift)
        .unary(rpc::PreviewPublication, shown::preview)
        .unary(rpc::SetFieldPublic, shown::mark_field)
        .unary(rpc::UnlistCollection, shown::unlist)
        .unary(rpc::LabelFromFileNames, shown::label)
        .unary(rpc::PublishPages, release::publish)
        .unary(rpc::PrepareBulkExport, release::prepare_export)
        .stream(rpc::CompareContexts, jobs::compare)
}
