//! Items, and the ways in which they arrive.

mod arranging;
mod batches;
mod images;
mod imports;
mod library;
mod pictures;
pub mod view;

use scribe_actors::ingest::Intake;
use scribe_proto::rpc;

use super::{Call, Reply, check_metadata, optional_id, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::ListItems, library::list)
        .unary(rpc::GetItem, library::get)
        .unary(rpc::GetItemImage, images::get)
        .unary(rpc::ListItemImages, images::list)
        .unary(rpc::RenameItem, library::rename)
        .unary(rpc::SetItemDocumentType, library::set_document_type)
        .unary(rpc::DeleteItem, library::delete)
        .unary(rpc::GetDocument, imports::document)
        .unary(rpc::GetUsage, library::usage)
        .unary(rpc::ArrangeFiles, arranging::arrange)
        .unary(rpc::StartUploadBatch, batches::start)
        .unary(rpc::GetUploadBatch, batches::get)
        .unary(rpc::UploadItemImage, batches::upload)
        .unary(rpc::CancelUploadBatch, batches::cancel)
        .unary(rpc::CloseUploadBatch, batches::close)
        .unary(rpc::ProcessImageUrl, imports::image)
        .unary(rpc::ProcessHocr, imports::with_ocr)
        .unary(rpc::ImportManifest, imports::manifest)
}

impl Call {
    pub fn intake(
        &self,
        idempotency_key: String,
        context: u64,
        metadata: String,
        external_reference_id: String,
        collection: &str,
    ) -> Reply<Intake> {
        check_metadata(&metadata)?;

        Ok(Intake {
            workspace: self.workspace(),
            by: self.person(),
            context: optional_id(context),
            metadata,
            external_reference_id,
            idempotency_key,
            collection: crate::rpc::collection(collection)?,
        })
    }
}
