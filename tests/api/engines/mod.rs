//! The print and handwriting engines, and their weights.
//!
//! Tests that run a model find its weights through `SCRIBE_TEST_MODELS`.

mod hands;
mod learning;
mod reading;
mod weights;

use scribe_proto::{rpc, v1 as pb};
use scribe_weights::{Folder, Model};

use crate::harness::{TestApp, skip};

/// The folder, if it has what this system context needs, or else `None` after a [`skip`].
fn weights_for(context: &str) -> Option<String> {
    let folder = std::env::var("SCRIBE_TEST_MODELS").ok();
    let has = |folder: &String| {
        Folder::new(Some(folder.into()))
            .require(Model::meant_by(context).unwrap())
            .is_ok()
    };
    let folder = folder.filter(has);
    if folder.is_none() {
        skip(&format!(
            "SCRIBE_TEST_MODELS names no folder with the weights for {context}"
        ));
    }
    folder
}

async fn system_contexts(app: &TestApp) -> Vec<pb::Context> {
    let request = pb::ListContextsRequest {
        system_only: true,
        ..Default::default()
    };
    app.client
        .call(rpc::ListContexts, request)
        .await
        .unwrap()
        .contexts
}

async fn context_id(app: &TestApp, name: &str) -> u64 {
    system_contexts(app)
        .await
        .iter()
        .find(|context| context.name == name)
        .unwrap()
        .id
}
