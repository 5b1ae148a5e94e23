use reqwest::StatusCode;
use scribe_domain::Role;
use scribe_proto::{Client, Code, rpc, v1 as pb};
use serde_json::json;

use super::browser::{Browser, PASSWORD, token};
use crate::harness::{NO_JOBS, TestApp, code, refusal, stdout};

/// A link to the first workspace: its id and its token.
pub async fn invite(admin: &Client, role: &str, max_uses: u32) -> (u64, String) {
    let request = pb::CreateJoinLinkRequest {
        workspace_id: 1,
        role: role.into(),
        max_uses,
        ..Default::default()
    };
    let made = admin.call(rpc::CreateJoinLink, request).await.unwrap();
    (made.link.unwrap().id, token(&made.url).to_owned())
}

pub async fn sign_up(app: &TestApp, token: &str, email: &str) -> (StatusCode, Browser) {
    let mut browser = Browser::on(app.url());
    let form = json!({ "token": token, "email": email, "name": "Newcomer", "password": "a newcomer's password" });
    (browser.post("/auth/sign-up", form).await.status(), browser)
}

async fn uses(admin: &Client) -> Vec<u32> {
    let listed = admin
        .call(
            rpc::ListJoinLinks,
            pb::ListJoinLinksRequest { workspace_id: 1 },
        )
        .await;
    listed.unwrap().links.iter().map(|link| link.uses).collect()
}

#[tokio::test]
async fn a_join_link_makes_an_account_or_adds_a_signed_in_person_and_opens_no_account() {
    let app = TestApp::with(NO_JOBS).await;
    let admin = app.member(Role::Admin).await.client;
    let elsewhere = app.new_workspace().await.to_string();
    let mut known =
        Browser::with_password(&app, "known@example.org", &["--workspace", &elsewhere]).await;
    let never_signed_in = app
        .member_of(elsewhere.parse().unwrap(), Role::Admin)
        .await
        .email;
    let (_, link) = invite(&admin, "reviewer", 3).await;

    for email in ["KNOWN@example.org", &never_signed_in] {
        let (status, browser) = sign_up(&app, &link, email).await;
        assert!(status == 409 && browser.cookies.is_empty(), "{email}");
    }
    let as_password_link =
        json!({ "token": link, "email": "known@example.org", "password": PASSWORD });
    assert_eq!(
        known
            .post("/auth/set-password", as_password_link)
            .await
            .status(),
        404
    );
    assert_eq!(
        known.sign_in("known@example.org", PASSWORD).await.status(),
        204
    );
    assert_eq!(uses(&admin).await, [0]);

    for _ in 0..2 {
        assert_eq!(
            known
                .post("/auth/join", json!({ "token": link }))
                .await
                .status(),
            200
        );
    }
    assert_eq!(uses(&admin).await, [1]);
    let (_, higher) = invite(&admin, "admin", 0).await;
    known.post("/auth/join", json!({ "token": higher })).await;
    assert_eq!(app.count("memberships WHERE role = 'reviewer'").await, 1);

    let emails = ["a", "b", "c", "d"].map(|name| format!("{name}@example.org"));
    let mut rush =
        futures::future::join_all(emails.iter().map(|email| sign_up(&app, &link, email))).await;
    rush.sort_by_key(|(status, _)| *status);
    assert_eq!(
        rush.iter().map(|(status, _)| *status).collect::<Vec<_>>(),
        [200, 200, 404, 404]
    );
    assert_eq!(rush[0].1.me().await.workspace.unwrap().role, "reviewer");
    assert_eq!(app.count("users WHERE name = 'Newcomer'").await, 2);
    assert_eq!(uses(&admin).await, [0]);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_join_link_ends_with_its_time_its_revocation_or_its_makers_role() {
    let app = TestApp::with(NO_JOBS).await;
    let (admin, leaving) = (
        app.member(Role::Admin).await.client,
        app.member(Role::Admin).await,
    );
    let (expired, revoked) = (
        invite(&admin, "read", 0).await,
        invite(&admin, "read", 0).await,
    );
    let orphaned = invite(&leaving.client, "admin", 0).await;
    assert_eq!(uses(&admin).await.len(), 3);

    app.sql(&format!(
        "UPDATE join_links SET expires_at = now() WHERE id = {}",
        expired.0
    ))
    .await;
    let revocation = pb::DeleteJoinLinkRequest {
        workspace_id: 1,
        link_id: revoked.0,
    };
    admin.call(rpc::DeleteJoinLink, revocation).await.unwrap();
    for role in ["write", "admin"] {
        let change = pb::UpdateWorkspaceMemberRequest {
            workspace_id: 1,
            user_id: leaving.id,
            role: role.into(),
        };
        admin
            .call(rpc::UpdateWorkspaceMember, change)
            .await
            .unwrap();
    }

    for (_, link) in [expired, revoked, orphaned] {
        assert_eq!(sign_up(&app, &link, "late@example.org").await.0, 404);
    }
    assert!(uses(&admin).await.is_empty());
}

#[tokio::test]
async fn an_address_typed_at_a_join_link_earns_nothing_until_it_is_confirmed() {
    let app = TestApp::with(NO_JOBS).await;
    let (_, link) = invite(&app.member(Role::Admin).await.client, "read", 0).await;
    let email = "director@example.org";
    let (_, claimant) = sign_up(&app, &link, email).await;
    let workspace_id = app.new_workspace().await;
    let neighbour = app.member_of(workspace_id, Role::Admin).await.client;
    let add = async || {
        let request = pb::AddWorkspaceMemberRequest {
            workspace_id,
            email: email.into(),
            role: "admin".into(),
        };
        neighbour.call(rpc::AddWorkspaceMember, request).await
    };

    assert_eq!(code(add().await), Code::FailedPrecondition);
    assert!(
        refusal(&mut app.scribe(&["admin", "user", "promote", email]))
            .await
            .contains("join link")
    );

    let for_the_owner = stdout(&mut app.scribe(&["admin", "user", "link", email])).await;
    let form = json!({ "token": token(&for_the_owner), "password": PASSWORD });
    Browser::on(app.url())
        .post("/auth/set-password", form)
        .await;
    add().await.unwrap();
    assert!(!claimant.me().await.authenticated);
}
