//! What each release stored, kept in `tests/releases/<number>`, opens whole in this one.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::response::IntoResponse;
use http::StatusCode;
use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::{Value, json};

use super::admin;
use crate::{
    harness::{
        TestApp,
        fixtures::{blank, declaration},
        stdout,
    },
    identity::browser::{Browser, PASSWORD},
    models::vendor::{CHAT, Deployment, KEY, says},
};

const PERSON: &str = "person@example.org";

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

#[tokio::test]
async fn the_store_of_every_release_opens_with_all_that_it_held() {
    let folders: Vec<_> = fs::read_dir(releases())
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let recorded: Value = fs::read_to_string(folder.join("holdings.json"))
            .unwrap()
            .parse()
            .unwrap();
        let restore = async |environment: &[_]| {
            drop(
                stdout(&mut admin(
                    environment,
                    &["restore", "--no-pause"],
                    &folder.join("store"),
                ))
                .await,
            )
        };
        let Deployment { app, .. } =
            &Deployment::after(2, &[("jobs.concurrency", "0")], restore).await;

        assert_eq!(app.holdings().await, recorded["holdings"], "{folder:?}");
        Client::new(app.url(), recorded["key"].as_str().unwrap())
            .call(rpc::GetUsage, Default::default())
            .await
            .unwrap();
        assert_eq!(
            Browser::on(app.url())
                .sign_in(PERSON, PASSWORD)
                .await
                .status(),
            204
        );
        app.correct(
            recorded["image"].as_u64().unwrap(),
            "a draft",
            "a later release",
        )
        .await;
        app.assert_consistent().await;
    }
}

#[tokio::test]
async fn a_job_that_a_release_left_half_done_ends_with_the_secret_that_it_stored() {
    let restore = async |environment: &[_]| {
        drop(
            stdout(&mut admin(
                environment,
                &["restore", "--no-pause"],
                &releases().join("1/store"),
            ))
            .await,
        )
    };
    let Deployment { app, vendor, .. } = &Deployment::after(2, &[], restore).await;
    app.sql("UPDATE jobs SET run_at = now(); DELETE FROM outages")
        .await;
    app.expire_leases().await;

    app.until_count("jobs WHERE status IN ('pending', 'running')", 0)
        .await;

    assert_eq!(app.count("jobs WHERE status = 'failed'").await, 0);
    assert_eq!(
        vendor.asked(CHAT)[0].header("authorization"),
        format!("Bearer {KEY}")
    );
}

#[tokio::test]
async fn bulk_work_leaves_alone_all_that_the_first_release_imported() {
    let restore = async |environment: &[_]| {
        drop(
            stdout(&mut admin(
                environment,
                &["restore", "--no-pause"],
                &releases().join("1/store"),
            ))
            .await,
        )
    };
    let Deployment { app, .. } = &Deployment::after(2, &[("jobs.concurrency", "0")], restore).await;
    let context = app
        .client
        .call(rpc::ListContexts, Default::default())
        .await
        .unwrap()
        .contexts;
    let context_id = context
        .iter()
        .find(|context| context.name == "openai")
        .unwrap()
        .id;

    let request = pb::ReprocessPagesRequest {
        selection: crate::project::all(),
        context_id,
        include_edited: true,
        ..Default::default()
    };

    assert_eq!(
        app.client
            .call(rpc::ReprocessPages, request)
            .await
            .unwrap()
            .skipped_imported,
        1
    );
}

/// `RELEASE=2 cargo test --test api record_a_store -- --ignored`, once a release has changed what is stored.
#[tokio::test]
#[ignore = "it writes a new folder of fixtures"]
async fn record_a_store() {
    let folder = releases().join(std::env::var("RELEASE").unwrap());
    assert!(
        !folder.exists(),
        "the store of a release is never written again"
    );
    let deployment = Deployment::start(
        2,
        &[("jobs.retry_delay", "1h"), ("jobs.max_retry_delay", "1h")],
    )
    .await;
    let app = &deployment.app;
    let image = furnish_pages(&deployment).await;
    furnish_access(&deployment).await;
    leave_work_unfinished(&deployment).await;

    let tables = sqlx::query_scalar::<_, String>(
        "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'",
    );
    let mut empty = Vec::new();
    for table in tables.fetch_all(&app.db).await.unwrap() {
        empty.extend((app.count(&table).await == 0).then_some(table));
    }
    assert_eq!(empty, [""; 0], "every kind of row must be in the store");
    app.back_up(&folder.join("store"), &[]).await;
    let recorded = json!({ "key": app.key, "image": image, "holdings": app.holdings().await });
    fs::write(folder.join("holdings.json"), format!("{recorded:#}\n")).unwrap();
}

async fn call(app: &TestApp, path: &str, request: Value) {
    scribe_proto::send(
        app.client
            .request(reqwest::Method::POST, &format!("/scribe.v1.{path}"))
            .json(&request),
    )
    .await
    .unwrap();
}

/// Answers a page that has the line "a draft".
async fn furnish_pages(
    Deployment {
        app,
        vendor,
        context,
    }: &Deployment,
) -> u64 {
    let page = app.page_with(&["naïve words", "שלום עולם"]).await;
    let (image, item) = (page.image, &page.item);
    app.correct(image, "naïve words", "naive words").await;
    app.publish(image).await;
    call(
        app,
        "AnnotationService/MarkGroundTruth",
        json!({ "itemImageId": image, "expectedRevision": 2, "marked": true }),
    )
    .await;
    call(
        app,
        "ProjectService/TurnPage",
        json!({ "itemImageId": image, "expectedRevision": 2, "quarterTurns": 1 }),
    )
    .await;
    let master = pb::MasterFile {
        filename: "1.tif".into(),
        sha256: "0".repeat(64),
        width: 1600,
        height: 3600,
    };
    let (filename, image_data) = ("1.jpg".into(), blank(400, 900, "jpg"));
    let replace = pb::ReplacePageImageRequest {
        item_image_id: image,
        expected_revision: 3,
        filename,
        image_data,
        master: Some(master),
        keep_turn: Some(false),
        quarter_turns: None,
    };
    app.client
        .call(rpc::ReplacePageImage, replace)
        .await
        .unwrap();
    app.correct(image, "naive words", "a draft").await;
    call(
        app,
        "SiteService/UpdateSite",
        json!({ "open": true, "title": "An archive" }),
    )
    .await;
    let trashed = app.page_with(&["in the trash"]).await.item;
    call(app, "TrashService/TrashItem", json!({ "itemId": trashed })).await;
    let record = json!({ "identifier": "MS 1", "rights": "Public domain", "language": "en", "fields": [{ "label": "Creator", "value": "Émile" }] });
    for (name, request) in [
        (
            "DescribeItem",
            json!({ "itemId": item, "title": "A letter", "collection": "Papers/Box 1", "record": record }),
        ),
        (
            "RelabelPage",
            json!({ "itemImageId": image, "label": "1 recto" }),
        ),
        (
            "SetPageState",
            json!({ "itemImageId": image, "expectedRevision": 5, "state": 3, "note": "Mind the date" }),
        ),
        (
            "SaveGuidelines",
            json!({ "collection": "Papers", "text": "Keep the spelling" }),
        ),
        ("OpenPage", json!({ "itemImageId": image })),
    ] {
        call(app, &format!("ProjectService/{name}"), request).await;
    }

    vendor.serve("/manifest", vendor.manifest(1).to_string());
    vendor.serve("/page.png", blank(900, 400, "png"));
    let import = pb::ImportManifestRequest {
        context_id: *context,
        ..crate::harness::import_request(&format!("{}/manifest", vendor.url))
    };
    let imported = app
        .client
        .call(rpc::ImportManifest, import)
        .await
        .unwrap()
        .item
        .unwrap();
    call(
        app,
        "ProjectService/Withhold",
        json!({ "itemId": imported.id, "reason": "Under embargo" }),
    )
    .await;
    app.send_document(
        "volume",
        &format!("context_id={context}"),
        blank(900, 400, "tif"),
    )
    .await
    .unwrap();
    app.until_count("jobs WHERE status = 'completed'", 2).await;
    app.until_count("pages WHERE NOT indexed", 0).await;
    image
}

async fn furnish_access(
    Deployment {
        app,
        vendor,
        context,
    }: &Deployment,
) {
    let person = Browser::with_password(app, PERSON, &["--role", "admin"]).await;
    let invitation = pb::CreateJoinLinkRequest {
        workspace_id: 1,
        role: "reviewer".into(),
        ..Default::default()
    };
    person
        .client()
        .call(rpc::CreateJoinLink, invitation)
        .await
        .unwrap();
    Browser::on(app.url())
        .sign_in("nobody@example.org", "not the password")
        .await;
    app.sql("INSERT INTO provider_accounts (issuer, subject, user_id) VALUES ('https://login.example.org', 'one', 1)")
        .await;
    let condition = json!({ "field": "hand", "operator": "eq", "value": "yes" });
    call(
        app,
        "ContextService/CreateSelectionRule",
        json!({ "rule": { "contextId": context, "conditions": [condition] } }),
    )
    .await;
    let webhook = json!({ "workspaceId": 1, "targetUrl": format!("{}/hook", vendor.url), "secret": "s".repeat(32), "eventTypes": ["dev.scribe.items.deleted"] });
    call(app, "WebhookService/CreateWebhook", webhook).await;
}

/// A job with one line read and its provider down, a batch that lacks a file, and a reprocess under way.
async fn leave_work_unfinished(deployment: &Deployment) {
    let (app, calls) = (&deployment.app, AtomicUsize::new(0));
    deployment.answer(move |_| match calls.fetch_add(1, Ordering::Relaxed) {
        0 => says("a line"),
        _ => StatusCode::SERVICE_UNAVAILABLE.into_response(),
    });
    deployment.upload(deployment.context).await;
    app.until_count("outages", 1).await;
    app.until_count("jobs WHERE status = 'running'", 0).await;
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("unfinished", &[("1.png", &blank(9, 9, "png"))]),
        )
        .await
        .unwrap();
    app.sql("INSERT INTO intents (kind, workspace_id, lane, subject, run_at, parked_at) VALUES ('mirror', 1, '', 'item-image-1', now(), now())").await;
}
