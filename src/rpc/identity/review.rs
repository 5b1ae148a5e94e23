use std::time::Duration;

use scribe_proto::v1 as pb;
use scribe_store::identity::{links::Link, sessions::Review};

use crate::{
    auth::{AuthType, REVIEW_EXTRAS, issue},
    rpc::{ApiError, Call, Reply, fields::or_default, timestamp},
};

const LINK_SECONDS: u32 = 300;
const SESSION_SECONDS: u32 = 7200;

pub async fn create_token(
    call: Call,
    request: pb::CreateEditorReviewTokenRequest,
) -> Reply<pb::CreateEditorReviewTokenResponse> {
    let caller = &call.principal;
    // The caller vouches for the reviewer's name, which only a system that the operator trusts may do.
    if caller.auth_type != AuthType::ExternalJwt {
        return Err(ApiError::permission_denied(
            "only a caller with an external JWT makes review links",
        ));
    }
    let image = call.image(request.item_image_id).await?.key;

    let review = Review {
        workspace: image.workspace,
        item: image.item,
        image: image.image,
        subject: request.reviewer_subject,
        name: request.reviewer_name.trim().to_owned(),
        email: request.reviewer_email,
        scopes: REVIEW_EXTRAS
            .into_iter()
            .filter(|&scope| caller.has(scope))
            .map(|scope| scope.to_string())
            .collect(),
        session_seconds: or_default(request.session_ttl_seconds, SESSION_SECONDS),
    };
    let link = Link::Review(caller.author.user_id, review);
    let lifetime = Duration::from_secs(or_default(request.token_ttl_seconds, LINK_SECONDS).into());
    let (url, expires_at) =
        issue::link(&call.app.store, &call.app.public_url, &link, lifetime).await?;
    Ok(pb::CreateEditorReviewTokenResponse {
        review_url: url.into(),
        expires_at: timestamp(expires_at),
        workspace_id: image.workspace.into(),
        item_id: image.item.into(),
        item_image_id: image.image.into(),
    })
}
