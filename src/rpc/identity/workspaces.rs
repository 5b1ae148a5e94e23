use scribe_domain::{Role, WorkspaceId};
use scribe_proto::{rpc, v1 as pb};
use scribe_store::identity::{
    members::{self, Member},
    workspaces::{self, Workspace},
};

use super::role;
use crate::{
    auth::membership,
    rpc::{Call, Reply, timestamp},
};

pub async fn list(call: Call, _: pb::ListWorkspacesRequest) -> Reply<pb::ListWorkspacesResponse> {
    let workspaces =
        workspaces::of_user(call.app.store.pool(), call.principal.author.user_id).await?;
    Ok(pb::ListWorkspacesResponse {
        workspaces: workspaces.into_iter().map(access).collect(),
    })
}

pub async fn create(
    call: Call,
    request: pb::CreateWorkspaceRequest,
) -> Reply<pb::CreateWorkspaceResponse> {
    let mut tx = call.app.store.begin().await?;
    let workspace =
        membership::found_workspace(&mut tx, request.name.trim(), call.principal.author.user_id)
            .await?;
    tx.commit().await?;
    Ok(pb::CreateWorkspaceResponse {
        workspace: Some(access((workspace, Role::Admin))),
    })
}

pub async fn rename(
    call: Call,
    request: pb::UpdateWorkspaceRequest,
) -> Reply<pb::UpdateWorkspaceResponse> {
    let workspace = call
        .enter(rpc::UpdateWorkspace, request.workspace_id)?
        .workspace();
    let workspace =
        workspaces::rename(call.app.store.pool(), workspace, request.name.trim()).await?;
    Ok(pb::UpdateWorkspaceResponse {
        workspace: Some(describe(workspace)),
    })
}

pub async fn list_members(
    call: Call,
    request: pb::ListWorkspaceMembersRequest,
) -> Reply<pb::ListWorkspaceMembersResponse> {
    let workspace = call
        .enter(rpc::ListWorkspaceMembers, request.workspace_id)?
        .workspace();
    let db = call.app.store.pool();
    Ok(pb::ListWorkspaceMembersResponse {
        workspace: workspaces::get(db, workspace).await?.map(describe),
        members: members::list(db, workspace)
            .await?
            .into_iter()
            .map(|one| member(workspace, one))
            .collect(),
    })
}

pub async fn add_member(
    call: Call,
    request: pb::AddWorkspaceMemberRequest,
) -> Reply<pb::AddWorkspaceMemberResponse> {
    let workspace = call
        .enter(rpc::AddWorkspaceMember, request.workspace_id)?
        .workspace();
    let mut tx = call.app.store.begin().await?;
    let added = membership::add(&mut tx, workspace, &request.email, role(&request.role)?).await?;
    tx.commit().await?;
    Ok(pb::AddWorkspaceMemberResponse {
        member: Some(member(workspace, added)),
    })
}

pub async fn update_member(
    call: Call,
    request: pb::UpdateWorkspaceMemberRequest,
) -> Reply<pb::UpdateWorkspaceMemberResponse> {
    let workspace = call
        .enter(rpc::UpdateWorkspaceMember, request.workspace_id)?
        .workspace();
    let mut tx = call.app.store.begin().await?;
    let changed = membership::set_role(
        &mut tx,
        workspace,
        request.user_id.into(),
        role(&request.role)?,
    )
    .await?;
    tx.commit().await?;
    Ok(pb::UpdateWorkspaceMemberResponse {
        member: Some(member(workspace, changed)),
    })
}

pub async fn delete_member(
    call: Call,
    request: pb::DeleteWorkspaceMemberRequest,
) -> Reply<pb::DeleteWorkspaceMemberResponse> {
    let workspace = call
        .enter(rpc::DeleteWorkspaceMember, request.workspace_id)?
        .workspace();
    let mut tx = call.app.store.begin().await?;
    membership::remove(&mut tx, workspace, request.user_id.into()).await?;
    tx.commit().await?;
    Ok(pb::DeleteWorkspaceMemberResponse {})
}

fn access((workspace, role): (Workspace, Role)) -> pb::WorkspaceAccess {
    pb::WorkspaceAccess {
        workspace: Some(describe(workspace)),
        role: role.to_string(),
    }
}

fn describe(workspace: Workspace) -> pb::Workspace {
    pb::Workspace {
        id: workspace.id.into(),
        // Nothing here looks a workspace up by its slug, but clients expect one that is unique and survives a rename.
        slug: format!("workspace-{}", workspace.id),
        name: workspace.name,
        owner_user_id: workspace.owner_id.into(),
        created_at: timestamp(workspace.created_at),
        updated_at: timestamp(workspace.updated_at),
    }
}

fn member(workspace: WorkspaceId, member: Member) -> pb::WorkspaceMember {
    let Member {
        user_id,
        email,
        name,
        picture_url,
        is_admin,
        role,
        created_at,
        ..
    } = member;
    pb::WorkspaceMember {
        workspace_id: workspace.into(),
        user: Some(pb::UserProfile {
            id: user_id.into(),
            name,
            email,
            picture_url,
            is_admin,
        }),
        role: role.to_string(),
        created_at: timestamp(created_at),
    }
}
