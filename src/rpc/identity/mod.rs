//! AuthService and WorkspaceService. Each write is one short transaction, so none goes through an actor.

mod join_links;
mod keys;
mod me;
mod review;
mod secrets;
mod workspaces;

use scribe_domain::Role;
use scribe_proto::rpc;

use super::{ApiError, Call, Visitor, transport::Routes};

pub fn open_routes() -> Routes<Visitor> {
    Routes::new().unary(rpc::GetAuthMe, me::get)
}

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::ListApiKeys, keys::list)
        .unary(rpc::CreateApiKey, keys::create)
        .unary(rpc::DeleteApiKey, keys::delete)
        .unary(rpc::ListProviderSecrets, secrets::list)
        .unary(rpc::CreateProviderSecret, secrets::create)
        .unary(rpc::DeleteProviderSecret, secrets::delete)
        .unary(rpc::CreateEditorReviewToken, review::create_token)
        .unary(rpc::ListWorkspaces, workspaces::list)
        .unary(rpc::CreateWorkspace, workspaces::create)
        .unary(rpc::UpdateWorkspace, workspaces::rename)
        .unary(rpc::ListWorkspaceMembers, workspaces::list_members)
        .unary(rpc::AddWorkspaceMember, workspaces::add_member)
        .unary(rpc::UpdateWorkspaceMember, workspaces::update_member)
        .unary(rpc::DeleteWorkspaceMember, workspaces::delete_member)
        .unary(rpc::CreateJoinLink, join_links::create)
        .unary(rpc::ListJoinLinks, join_links::list)
        .unary(rpc::DeleteJoinLink, join_links::delete)
}

fn role(name: &str) -> Result<Role, ApiError> {
    name.parse()
        .map_err(|_| ApiError::invalid_argument("role is not one of Scribe's roles"))
}
