use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;
use prost::Message;
use prost_reflect::DynamicMessage;
use scribe_domain::Role;
use scribe_proto::{Client, Code, ConnectError, Method, rpc};
use serde_json::{Value, json};

use super::cases::CASES;
use crate::harness::{
    StandIn, TestApp, annotations, code,
    fixtures::{blank, declaration, hocr, sha256},
};

/// In the name or text of everything that the first workspace has.
const MARK: &[u8] = b"Private";

fn method(name: &str) -> &'static Method {
    rpc::ALL
        .iter()
        .find(|method| method.path.ends_with(&format!("/{name}")))
        .unwrap_or_else(|| panic!("no RPC {name}"))
}

async fn call(client: &Client, name: &str, json: &str) -> Result<Bytes, ConnectError> {
    let request = DynamicMessage::deserialize(
        method(name).request(),
        &mut serde_json::Deserializer::from_str(json),
    );
    client
        .call_binary(
            method(name),
            request
                .unwrap_or_else(|error| panic!("{name}: {error}"))
                .encode_to_vec()
                .into(),
        )
        .await
}

fn letter(role: Role) -> &'static str {
    match role {
        Role::Reviewer => "v",
        _ => &role.as_str()[..1],
    }
}

fn cases() -> impl Iterator<Item = [&'static str; 4]> {
    CASES.trim().lines().map(|line| {
        let (words, request) = line.split_at(line.find('{').unwrap());
        words
            .split_whitespace()
            .chain([request])
            .collect::<Vec<_>>()
            .try_into()
            .unwrap()
    })
}

/// Gives the first workspace one of everything. Answers what the requests' placeholders stand for.
async fn furnish(
    app: &TestApp,
    admin: &Client,
    source: &StandIn,
) -> impl Fn(&str) -> String + use<> {
    let image = blank(900, 400, "png");
    source.serve("/page.png", image.clone());
    source.serve("/manifest", source.manifest(1).to_string());
    let page = app.page_with(&["Private words", "more words"]).await;
    let json = app.page(page.image).await.annotation_page_json;
    let ids = |granularity| {
        annotations(&json, granularity)
            .iter()
            .map(|it| it["id"].clone())
            .collect::<Vec<_>>()
    };
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("private", &[("Private.png", &image), ("2.png", &image)]),
        )
        .await
        .unwrap();
    app.sql("INSERT INTO hands (workspace_id, user_id, name, status) SELECT 1, min(id), 'Private', 'failed' FROM users").await;
    let misread = app.page_with(&["Private words"]).await.image;
    let slip = annotations(&app.page(misread).await.annotation_page_json, "line").remove(0);
    let values: Vec<(&str, Value)> = vec![
        ("$hand", 1.into()),
        ("$misread", misread.into()),
        ("$slip", slip["id"].clone()),
        ("$replacement", uuid::Uuid::max().to_string().into()),
        // The image that a case replaces, and the one that gives way when that is restored.
        ("$displaced", 2.into()),
        ("$trashed", 1.into()),
        ("$workspace", 1.into()),
        ("$user", app.member(Role::Read).await.id.into()),
        ("$item", page.item.clone().into()),
        ("$image", page.image.into()),
        ("$spare", app.page_with(&["Private too"]).await.image.into()),
        ("$job", app.upload("Private.png", &image).await.job.into()),
        (
            "$volume",
            app.send_document("k", "", image.clone())
                .await
                .unwrap()
                .into(),
        ),
        ("$batch", "private".into()),
        ("$lines", ids("line").into()),
        ("$line", ids("line").remove(0)),
        ("$words", ids("word")[..2].into()),
        ("$page", json.clone().into()),
        ("$context", (app.count("contexts").await + 1).into()),
        ("$rule", 1.into()),
        ("$webhook", 1.into()),
        ("$secret", 1.into()),
        ("$key", (app.count("api_keys").await + 1).into()),
        ("HOCR", hocr(&["one"]).into()),
        ("IMAGE", STANDARD.encode(&image).into()),
        (
            "FILE",
            json!({ "filename": "1.png", "size": image.len(), "contentSha256": sha256(&image) }),
        ),
    ];
    let url = source.url.clone();
    let fill = move |request: &str| {
        let request = request.replace(
            "MODELS",
            r#""segmentationModel": "tesseract", "transcriptionProvider": "tesseract""#,
        );
        values
            .iter()
            .fold(request.replace("SOURCE", &url), |request, (name, value)| {
                request.replace(name, &value.to_string())
            })
    };
    for name in [
        "CreateContext",
        "CreateSelectionRule",
        "CreateWebhook",
        "CreateProviderSecret",
        "CreateAPIKey",
        "CreateJoinLink",
    ] {
        let request = cases().find(|case| case[0] == name).unwrap()[3];
        call(
            admin,
            name,
            &fill(
                &request
                    .replace("\"x\"", "\"Private\"")
                    .replace("/x", "/Private")
                    .replace("\"user\"", "\"workspace\""),
            ),
        )
        .await
        .unwrap();
    }
    fill
}

#[test]
fn every_rpc_has_a_case() {
    let covered: BTreeSet<_> = cases().map(|[name, ..]| method(name).path).collect();
    assert_eq!(covered, rpc::ALL.iter().map(|method| method.path).collect());
}

#[tokio::test]
async fn every_rpc_refuses_strangers_other_workspaces_low_roles_and_narrow_scopes() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(
        &source,
        &[
            ("providers.openai.url", &source.url),
            ("providers.openai.models", "m"),
            ("worker.embedded", "true"),
        ],
    )
    .await;
    let mut members = Vec::new();
    for &role in Role::ALL {
        members.push((role, app.member(role).await.client));
    }
    let admin = &members[0].1;
    let fill = furnish(&app, admin, &source).await;
    let elsewhere = app.new_workspace().await;
    let neighbour = app.member_of(elsewhere, Role::Admin).await.client;
    let neighbours_key = app
        .key_in(elsewhere, Role::Admin, &["*"])
        .await
        .with_header("x-scribe-workspace-id", "1");
    let reviewer = app.reviewer(&app.page_with(&["to review"]).await).await;

    let mut narrow_keys = BTreeMap::from([("session", app.client.clone())]);

    for [name, roles, scope, template] in cases() {
        let request = fill(template);
        let refusal = async |client: &Client| {
            call(client, name, &request)
                .await
                .err()
                .map(|error| error.code)
        };
        assert_eq!(
            refusal(&app.stranger()).await,
            (scope != "open").then_some(Code::Unauthenticated),
            "{name} as a stranger"
        );

        for (client, is_shut_out) in [(&neighbour, false), (&neighbours_key, scope == "session")] {
            match call(client, name, &request).await {
                refused if is_shut_out || roles == "-" => {
                    assert_eq!(code(refused), Code::PermissionDenied, "{name}")
                }
                refused if template.contains('$') => {
                    assert_eq!(
                        refused.err().map(|it| it.code),
                        Some(Code::NotFound),
                        "{name}"
                    )
                }
                Ok(answer) => assert!(
                    !answer.windows(MARK.len()).any(|text| text == MARK),
                    "{name} leaks"
                ),
                // This deployment has no weights.
                Err(error) if name == "UploadHand" => {
                    assert_eq!(error.code, Code::FailedPrecondition)
                }
                Err(error) => assert_eq!(error.code, Code::AlreadyExists, "{name}"),
            }
        }
        assert_eq!(
            refusal(&neighbour.clone().with_header("x-scribe-workspace-id", "1"))
                .await
                .is_none(),
            ["GetAuthMe", "ListWorkspaces"].contains(&name),
            "{name}"
        );

        for (role, member) in members
            .iter()
            .filter(|(role, _)| !roles.contains(letter(*role)))
        {
            assert_eq!(
                refusal(member).await,
                Some(Code::PermissionDenied),
                "{name} as {role}"
            );
        }
        if scope != "open" {
            let narrow = match narrow_keys.entry(scope) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(app.key_without(&[scope]).await),
            };
            assert_eq!(
                refusal(narrow).await,
                Some(Code::PermissionDenied),
                "{name} without {scope}"
            );
            let as_reviewer = refusal(&reviewer).await;
            assert!(
                matches!(as_reviewer, Some(Code::PermissionDenied | Code::NotFound))
                    || name == "ListTranscriptionJobs",
                "{name} as a reviewer"
            );
        }

        // The request itself was sound: the least of its roles gets past every gate.
        if let Some((role, member)) = members
            .iter()
            .rfind(|(role, _)| roles.contains(letter(*role)))
        {
            let outcome = call(member, name, &request).await;
            assert!(
                outcome
                    .as_ref()
                    .err()
                    .is_none_or(|error| error.code == Code::FailedPrecondition),
                "{name} as {role}: {outcome:?}"
            );
        }
    }
}
