//! EditionService.

mod carry;
mod matches;
mod replace;

use scribe_proto::rpc;

use super::{Call, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::CarryTable, carry::carry)
        .unary(rpc::PreviewReplacement, matches::preview)
        .unary(rpc::ReplaceText, replace::replace)
        .unary(rpc::ListReplacements, replace::list)
        .unary(rpc::UndoReplacement, replace::undo)
}
