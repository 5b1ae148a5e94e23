//! The settings of the workspace's public site.

use scribe_document::presentation::SiteAddress;
use scribe_proto::{rpc, v1 as pb};
use scribe_store::publications::sites::{self, SiteChange};

use super::{Call, Reply, transport::Routes};

pub fn routes() -> Routes<Call> {
    Routes::new()
        .unary(rpc::GetSite, get)
        .unary(rpc::UpdateSite, update)
}

async fn get(call: Call, _: pb::GetSiteRequest) -> Reply<pb::GetSiteResponse> {
    Ok(pb::GetSiteResponse {
        site: Some(view(&call).await?),
    })
}

async fn update(call: Call, request: pb::UpdateSiteRequest) -> Reply<pb::UpdateSiteResponse> {
    let change = SiteChange {
        is_open: request.open,
        title: request.title.as_deref().map(str::trim),
        introduction: request.introduction.as_deref().map(str::trim),
        contact: request.contact.as_deref().map(str::trim),
        logo: request.logo.as_deref(),
    };
    call.app
        .actors
        .change_site(call.workspace(), change)
        .await?;
    Ok(pb::UpdateSiteResponse {
        site: Some(view(&call).await?),
    })
}

async fn view(call: &Call) -> Reply<pb::Site> {
    let (db, workspace) = (call.app.store.pool(), call.workspace());
    let profile = sites::profile(db, workspace).await?;
    Ok(pb::Site {
        open: profile.is_open,
        url: call
            .app
            .actors
            .presenter
            .site_url(&SiteAddress::Front(workspace)),
        title: profile.title,
        introduction: profile.introduction,
        contact: profile.contact,
        logo: sites::logo(db, workspace).await?.into(),
    })
}
