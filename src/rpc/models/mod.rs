//! Contexts, the rules that choose one, and the calls that run a model while the caller waits.

mod calls;
mod catalog;
mod contexts;
mod rules;

use scribe_proto::rpc;

use super::{Call, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::ListContexts, contexts::list)
        .unary(rpc::GetContext, contexts::get)
        .unary(rpc::CreateContext, contexts::create)
        .unary(rpc::UpdateContext, contexts::update)
        .unary(rpc::DeleteContext, contexts::delete)
        .unary(rpc::GetContextMetrics, contexts::metrics)
        .unary(rpc::ListSelectionRules, rules::list)
        .unary(rpc::CreateSelectionRule, rules::create)
        .unary(rpc::DeleteSelectionRule, rules::delete)
        .unary(rpc::ResolveContext, rules::resolve)
        .unary(rpc::GetModelCatalog, catalog::get)
        .unary(rpc::ReprocessItemImage, calls::reprocess)
        .unary(rpc::EnrichAnnotation, calls::enrich)
        .unary(rpc::ListItemProviderCallAudits, calls::audits)
}
