use scribe_domain::Role;
use scribe_proto::{Client, Code, ConnectError, rpc, v1 as pb};

use super::browser::me;
use crate::harness::{NO_JOBS, TestApp, code};

async fn add(
    admin: &Client,
    workspace_id: u64,
    email: &str,
    role: &str,
) -> Result<pb::WorkspaceMember, ConnectError> {
    let request = pb::AddWorkspaceMemberRequest {
        workspace_id,
        email: email.into(),
        role: role.into(),
    };
    Ok(admin
        .call(rpc::AddWorkspaceMember, request)
        .await?
        .member
        .unwrap())
}

async fn remove(admin: &Client, workspace_id: u64, user_id: u64) -> Result<(), ConnectError> {
    admin
        .call(
            rpc::DeleteWorkspaceMember,
            pb::DeleteWorkspaceMemberRequest {
                workspace_id,
                user_id,
            },
        )
        .await
        .map(drop)
}

#[tokio::test]
async fn a_person_has_a_role_in_each_workspace_and_chooses_one_for_each_request() {
    let app = TestApp::with(NO_JOBS).await;
    let (founder, reader) = (app.member(Role::Write).await, app.member(Role::Read).await);
    let made = founder
        .client
        .call(
            rpc::CreateWorkspace,
            pb::CreateWorkspaceRequest {
                name: "Maps".into(),
            },
        )
        .await;
    let maps = made.unwrap().workspace.unwrap().workspace.unwrap().id;
    add(&founder.client, maps, &reader.email, "admin")
        .await
        .unwrap();

    // The role that counts is the one in the workspace that the request names, not in the chosen one.
    let rename = |workspace_id| pb::UpdateWorkspaceRequest {
        workspace_id,
        name: "Charts".into(),
    };
    let in_maps = reader
        .client
        .clone()
        .with_header("x-scribe-workspace-id", maps.to_string());
    reader
        .client
        .call(rpc::UpdateWorkspace, rename(maps))
        .await
        .unwrap();
    assert_eq!(
        code(in_maps.call(rpc::UpdateWorkspace, rename(1)).await),
        Code::PermissionDenied
    );

    let listed = reader
        .client
        .call(rpc::ListWorkspaces, Default::default())
        .await
        .unwrap()
        .workspaces;
    let listed: Vec<_> = listed
        .iter()
        .map(|one| (&*one.workspace.as_ref().unwrap().name, &*one.role))
        .collect();
    assert_eq!(listed, [("Library", "read"), ("Charts", "admin")]);
    assert_eq!(me(&reader.client).await.workspace.unwrap().role, "read");
    let by_query = reader.client.request(
        reqwest::Method::POST,
        &format!("/scribe.v1.AuthService/GetAuthMe?workspace_id={maps}"),
    );
    let by_query: serde_json::Value = by_query
        .json(&serde_json::json!({}))
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    assert_eq!(by_query["workspace"]["role"], "admin");

    remove(&founder.client, maps, reader.id).await.unwrap();
    assert_eq!(
        code(in_maps.call(rpc::ListItems, Default::default()).await),
        Code::NotFound
    );
    let lost = me(&in_maps).await;
    assert_eq!(
        (lost.workspace, lost.user.unwrap().default_workspace_id),
        (None, 1)
    );
    assert_eq!(
        in_maps
            .call(rpc::ListWorkspaces, Default::default())
            .await
            .unwrap()
            .workspaces
            .len(),
        1
    );
    let garbled = reader
        .client
        .with_header("x-scribe-workspace-id", "undefined");
    assert_eq!(
        code(garbled.call(rpc::ListItems, Default::default()).await),
        Code::InvalidArgument
    );
}

#[tokio::test]
async fn members_are_added_once_by_address_up_to_a_hundred() {
    let app = TestApp::with(NO_JOBS).await;
    let admin = app.member(Role::Admin).await.client;
    let added = add(&admin, 1, "New@Example.org", "transcriber")
        .await
        .unwrap();
    assert_eq!(
        add(&admin, 1, "new@example.org", "transcriber")
            .await
            .unwrap(),
        added
    );
    assert_eq!(
        code(add(&admin, 1, "new@example.org", "admin").await),
        Code::AlreadyExists
    );
    assert_eq!(code(remove(&admin, 1, 999).await), Code::NotFound);

    for number in 2..100 {
        add(&admin, 1, &format!("{number}@example.org"), "read")
            .await
            .unwrap();
    }
    assert_eq!(
        code(add(&admin, 1, "late@example.org", "read").await),
        Code::ResourceExhausted
    );
    let listed = admin
        .call(
            rpc::ListWorkspaceMembers,
            pb::ListWorkspaceMembersRequest { workspace_id: 1 },
        )
        .await
        .unwrap();
    assert_eq!((listed.members.len(), &listed.members[1]), (100, &added));
    assert_eq!(app.count("users WHERE email = 'late@example.org'").await, 0);
}

#[tokio::test]
async fn two_admins_who_leave_at_once_leave_one_behind() {
    let app = TestApp::with(NO_JOBS).await;
    let (first, second) = (app.member(Role::Admin).await, app.member(Role::Admin).await);
    let mut pause = app.pause("BEFORE DELETE ON memberships").await;

    let first_leaves = remove(&first.client, 1, first.id);
    let second_leaves = async {
        pause.reached().await;
        let resume = async {
            app.until_count(
                "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
                2,
            )
            .await;
            pause.resume().await;
        };
        tokio::join!(remove(&second.client, 1, second.id), resume).0
    };
    let (left, stayed) = tokio::join!(first_leaves, second_leaves);

    assert_eq!((left, code(stayed)), (Ok(()), Code::FailedPrecondition));
    let demotion = pb::UpdateWorkspaceMemberRequest {
        workspace_id: 1,
        user_id: second.id,
        role: "write".into(),
    };
    assert_eq!(
        code(
            second
                .client
                .call(rpc::UpdateWorkspaceMember, demotion)
                .await
        ),
        Code::FailedPrecondition
    );
}
