use scribe_domain::Role;
use scribe_proto::{Client, Code, ConnectError, rpc, v1 as pb};

use super::browser::me;
use crate::harness::{NO_JOBS, TestApp, code, stdout};

async fn create(
    admin: &Client,
    scope: &str,
    expires_at: &str,
) -> Result<pb::CreateApiKeyResponse, ConnectError> {
    let (name, role, scopes) = ("script".into(), "admin".into(), vec![scope.into()]);
    admin
        .call(
            rpc::CreateApiKey,
            pb::CreateApiKeyRequest {
                name,
                role,
                scopes,
                expires_at: expires_at.into(),
            },
        )
        .await
}

async fn works(client: &Client) -> bool {
    match client.call(rpc::ListItems, Default::default()).await {
        Err(error) if error.code == Code::Unauthenticated => false,
        answer => answer.map(|_| true).unwrap(),
    }
}

#[tokio::test]
async fn a_key_is_shown_once_and_works_until_it_is_deleted_or_expires() {
    let app = TestApp::with(NO_JOBS).await;
    let admin = app.member(Role::Admin).await;
    let made = create(&admin.client, "items:read", "2999-01-01T02:00:00+02:00")
        .await
        .unwrap();
    let (key, record) = (made.key, made.api_key.unwrap());
    assert_eq!(
        (key.len(), &key[..7], &key[..16]),
        (55, "scribe_", &*record.key_prefix)
    );
    assert!(record.expires_at.starts_with("2999-01-01T00:00:00"));
    assert_eq!(
        admin
            .client
            .call(rpc::ListApiKeys, Default::default())
            .await
            .unwrap()
            .api_keys[1],
        record
    );
    assert_eq!(
        app.count(&format!("api_keys WHERE digest = sha256('{key}')"))
            .await,
        1
    );

    let (header, bearer) = (
        Client::new(app.url(), &key),
        app.stranger()
            .with_header("authorization", format!("bearer {key}")),
    );
    assert!(works(&header).await && works(&bearer).await);
    assert_eq!(me(&bearer).await.auth_type, "api_key");
    admin
        .client
        .call(
            rpc::DeleteApiKey,
            pb::DeleteApiKeyRequest { key_id: record.id },
        )
        .await
        .unwrap();
    assert!(!works(&header).await);
    assert!(
        !works(&admin.client.clone().with_header("x-scribe-api-key", &key)).await,
        "a cookie rescued a bad key"
    );

    app.sql("UPDATE api_keys SET expires_at = now()").await;
    assert!(!works(&app.client).await);
}

#[tokio::test]
async fn a_key_with_an_unknown_scope_a_bad_expiry_or_no_room_is_refused() {
    let app = TestApp::with(NO_JOBS).await;
    let admin = app.member(Role::Admin).await.client;
    for (scope, expiry) in [
        ("books:read", ""),
        ("*", "tomorrow"),
        ("*", "2001-01-01T00:00:00Z"),
    ] {
        assert_eq!(
            code(create(&admin, scope, expiry).await),
            Code::InvalidArgument
        );
    }

    let made = futures::future::join_all((0..105).map(|_| create(&admin, "*", ""))).await;
    let refused: Vec<_> = made
        .into_iter()
        .filter_map(|answer| Some(answer.err()?.code))
        .collect();
    assert_eq!(
        (refused, app.count("api_keys").await),
        (vec![Code::ResourceExhausted; 6], 100)
    );
}

#[tokio::test]
async fn a_key_never_outranks_its_creator_and_leaves_with_them() {
    let app = TestApp::with(NO_JOBS).await;
    let (creator, boss) = (
        app.member(Role::Admin).await,
        app.member(Role::Admin).await.client,
    );
    let key = Client::new(
        app.url(),
        create(&creator.client, "*", "").await.unwrap().key,
    );

    let demotion = pb::UpdateWorkspaceMemberRequest {
        workspace_id: 1,
        user_id: creator.id,
        role: "read".into(),
    };
    boss.call(rpc::UpdateWorkspaceMember, demotion)
        .await
        .unwrap();
    assert_eq!(me(&key).await.workspace.unwrap().role, "read");
    assert_eq!(
        code(key.call(rpc::StartUploadBatch, Default::default()).await),
        Code::PermissionDenied
    );

    for (switch, expected) in [("disable", false), ("enable", true)] {
        stdout(&mut app.scribe(&["admin", "user", switch, &creator.email])).await;
        assert_eq!(works(&key).await, expected);
    }

    boss.call(
        rpc::DeleteWorkspaceMember,
        pb::DeleteWorkspaceMemberRequest {
            workspace_id: 1,
            user_id: creator.id,
        },
    )
    .await
    .unwrap();
    let again = pb::AddWorkspaceMemberRequest {
        workspace_id: 1,
        email: creator.email,
        role: "admin".into(),
    };
    boss.call(rpc::AddWorkspaceMember, again).await.unwrap();
    assert!(!works(&key).await);
}

#[tokio::test]
async fn an_operator_makes_lists_and_revokes_keys_of_any_workspace() {
    let app = TestApp::with(NO_JOBS).await;
    let workspace = app.new_workspace().await;
    let command = |arguments: &[&str]| {
        let mut command = app.scribe(&["admin", "key"]);
        command
            .args(arguments)
            .args(["--workspace", &workspace.to_string()]);
        command
    };

    let key = stdout(&mut command(&[
        "create",
        "nightly",
        "--role",
        "read",
        "--scope",
        "items:read",
    ]))
    .await;
    let client = Client::new(app.url(), key.trim()).with_header("x-scribe-workspace-id", "1");
    assert_eq!(me(&client).await.workspace.unwrap().id, workspace);
    assert_eq!(
        stdout(&mut command(&["list"])).await,
        format!("2\t{}\tread\titems:read\tnever\tnightly\n", &key[..16])
    );

    assert_eq!(
        command(&["delete", "1"])
            .output()
            .await
            .unwrap()
            .status
            .code(),
        Some(1)
    );
    stdout(&mut command(&["delete", "2"])).await;
    assert!(!works(&client).await && works(&app.client).await);
}
