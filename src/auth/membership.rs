//! Changes to a workspace's members. Each holds the workspace's lock, so the rules hold when admins act at once.

use scribe_domain::{Role, UserId, WorkspaceId};
use scribe_store::{
    PlainTransaction,
    identity::{
        Digest,
        join_links::{self, JoinLink},
        members::{self, Member},
        users,
        workspaces::{self, Workspace},
    },
};

use super::{issue::room_for_another, profile};
use crate::error::ApiError;

/// Each workspace brings a quota of its own.
const OWNED_WORKSPACES: i64 = 100;

pub async fn found_workspace(
    tx: &mut PlainTransaction,
    name: &str,
    owner: UserId,
) -> Result<Workspace, ApiError> {
    if workspaces::count_owned(tx, owner).await? >= OWNED_WORKSPACES {
        let message = format!("one person can make at most {OWNED_WORKSPACES} workspaces");
        return Err(ApiError::resource_exhausted(message));
    }
    let workspace = workspaces::create(tx, name, owner).await?;
    members::put(tx, workspace.id, owner, Role::Admin).await?;
    Ok(workspace)
}

/// Adding someone again with the role that they have changes nothing, so a lost answer can be retried.
pub async fn add(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    email: &str,
    role: Role,
) -> Result<Member, ApiError> {
    let present = locked_members(tx, workspace).await?;
    let user = users::invite(&mut **tx, profile::email(email)?).await?.id;
    match present.iter().find(|member| member.user_id == user) {
        Some(member) if member.role != role => {
            let message = format!(
                "this person is already a member, as {}; change their role instead",
                member.role
            );
            return Err(ApiError::already_exists(message));
        }
        Some(_) => {}
        None if users::is_unconfirmed(&mut **tx, user).await? => {
            return Err(ApiError::failed_precondition(
                "someone gave this address at a join link, and nobody has confirmed that it is theirs; \
                 send the person a join link instead",
            ));
        }
        None => room_for_another("members", present.len())?,
    }
    members::put(tx, workspace, user, role).await?;
    find(members::list(&mut **tx, workspace).await?, user)
}

/// Adds the user by a join link. A member keeps their role, and uses up nothing. `None` if the link does not work.
pub async fn join(
    tx: &mut PlainTransaction,
    token: &str,
    user: UserId,
) -> Result<Option<JoinLink>, ApiError> {
    let digest = Digest::of(token);
    let Some(link) = join_links::find(&mut **tx, &digest).await? else {
        return Ok(None);
    };
    let present = locked_members(tx, link.workspace_id).await?;
    // Someone else may have taken its last place before the lock.
    let Some(link) = join_links::find(&mut **tx, &digest).await? else {
        return Ok(None);
    };
    if present.iter().all(|member| member.user_id != user) {
        room_for_another("members", present.len())?;
        join_links::count_use(tx, &link).await?;
        members::put(tx, link.workspace_id, user, link.role).await?;
    }
    Ok(Some(link))
}

pub async fn set_role(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    user: UserId,
    role: Role,
) -> Result<Member, ApiError> {
    let present = locked_members(tx, workspace).await?;
    if role != Role::Admin {
        keep_an_admin(&present, user)?;
    }
    let member = find(present, user)?;
    members::put(tx, workspace, user, role).await?;
    Ok(Member { role, ..member })
}

pub async fn remove(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
    user: UserId,
) -> Result<(), ApiError> {
    let present = locked_members(tx, workspace).await?;
    keep_an_admin(&present, user)?;
    find(present, user)?;
    Ok(members::remove(tx, workspace, user).await?)
}

async fn locked_members(
    tx: &mut PlainTransaction,
    workspace: WorkspaceId,
) -> Result<Vec<Member>, ApiError> {
    if !workspaces::lock(tx, workspace).await? {
        return Err(ApiError::not_found("there is no such workspace"));
    }
    Ok(members::list(&mut **tx, workspace).await?)
}

fn find(members: Vec<Member>, user: UserId) -> Result<Member, ApiError> {
    let member = members.into_iter().find(|member| member.user_id == user);
    member.ok_or_else(|| ApiError::not_found("the workspace has no such member"))
}

/// A disabled admin can do nothing, and so is no successor.
fn keep_an_admin(members: &[Member], leaving: UserId) -> Result<(), ApiError> {
    let admins = || members.iter().filter(|member| member.role == Role::Admin);
    if admins().any(|admin| admin.user_id == leaving)
        && admins().all(|admin| admin.user_id == leaving || admin.disabled)
    {
        return Err(ApiError::failed_precondition(
            "this is the workspace's last admin; make another first",
        ));
    }
    Ok(())
}
