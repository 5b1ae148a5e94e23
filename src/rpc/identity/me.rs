use scribe_proto::v1 as pb;
use scribe_store::identity::{users, workspaces};

use crate::rpc::{Reply, Visitor};

pub async fn get(call: Visitor, _: pb::GetAuthMeRequest) -> Reply<pb::GetAuthMeResponse> {
    let stranger = pb::GetAuthMeResponse {
        login_url: "/sign-in".into(),
        logout_url: "/logout".into(),
        ..Default::default()
    };
    let Some(caller) = &call.principal else {
        return Ok(stranger);
    };
    let db = call.app.store.pool();

    let mut user = pb::AuthUser {
        id: caller.author.user_id.into(),
        name: caller.author.name.clone(),
        default_workspace_id: caller.default_workspace().map_or(0, u64::from),
        ..Default::default()
    };
    // A key is handed to programs, which need not learn its creator's address or standing.
    if let Some(person) = caller.person() {
        let person = users::get(db, person).await?;
        user.email = person.email.unwrap_or_default();
        (user.picture_url, user.is_admin) = (person.picture_url, person.is_admin);
    }
    let workspace = workspaces::get(db, caller.workspace)
        .await?
        .map(|workspace| pb::AuthWorkspace {
            id: workspace.id.into(),
            name: workspace.name,
            role: caller.role.to_string(),
        });
    let auth_type = caller.auth_type.as_str().into();
    Ok(pb::GetAuthMeResponse {
        authenticated: true,
        auth_type,
        user: Some(user),
        workspace,
        ..stranger
    })
}
