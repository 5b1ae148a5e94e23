use std::time::Duration;

use scribe_proto::{rpc, v1 as pb};
use scribe_store::identity::join_links::{self, JoinLink, NewJoinLink};

use super::role;
use crate::{
    auth::issue,
    rpc::{ApiError, Call, Reply, fields::or_default, timestamp},
};

const DAY: Duration = Duration::from_secs(24 * 3600);
const DEFAULT_DAYS: u32 = 7;

pub async fn create(
    call: Call,
    request: pb::CreateJoinLinkRequest,
) -> Reply<pb::CreateJoinLinkResponse> {
    let call = call.enter(rpc::CreateJoinLink, request.workspace_id)?;
    let days = or_default(request.days, DEFAULT_DAYS);
    let new = NewJoinLink {
        workspace: call.workspace(),
        creator: call.principal.author.user_id,
        label: request.label.trim(),
        role: role(&request.role)?,
        max_uses: request.max_uses.max(1) as i32,
        lifetime: DAY * days,
    };
    let mut tx = call.app.store.begin().await?;
    let (link, url) = issue::join_link(&mut tx, &call.app.public_url, &new).await?;
    tx.commit().await?;
    Ok(pb::CreateJoinLinkResponse {
        link: Some(view(link)),
        url: url.into(),
    })
}

pub async fn list(
    call: Call,
    request: pb::ListJoinLinksRequest,
) -> Reply<pb::ListJoinLinksResponse> {
    let call = call.enter(rpc::ListJoinLinks, request.workspace_id)?;
    let links = join_links::list(call.app.store.pool(), call.workspace()).await?;
    Ok(pb::ListJoinLinksResponse {
        links: links.into_iter().map(view).collect(),
    })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteJoinLinkRequest,
) -> Reply<pb::DeleteJoinLinkResponse> {
    let call = call.enter(rpc::DeleteJoinLink, request.workspace_id)?;
    let id = request.link_id.try_into().unwrap_or(i64::MAX);
    let deleted = join_links::delete(call.app.store.pool(), call.workspace(), id).await?;
    deleted
        .then_some(pb::DeleteJoinLinkResponse {})
        .ok_or(ApiError::missing("join link"))
}

fn view(link: JoinLink) -> pb::JoinLink {
    pb::JoinLink {
        id: link.id.unsigned_abs(),
        label: link.label,
        role: link.role.to_string(),
        max_uses: link.max_uses.unsigned_abs(),
        uses: link.uses.unsigned_abs(),
        expires_at: timestamp(link.expires_at),
        creator_name: link.creator_name,
    }
}
