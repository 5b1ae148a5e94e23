//! Writes the store of a new release, with every kind of row.

use std::{
    fs,
    sync::atomic::{AtomicUsize, Ordering},
};

use axum::response::IntoResponse;
use http::StatusCode;
use scribe_proto::{rpc, v1 as pb};
use serde_json::{Value, json};

use super::releases::{PERSON, releases, without_address};
use crate::{
    harness::{
        TestApp, annotations,
        fixtures::{blank, declaration},
    },
    identity::browser::Browser,
    models::vendor::{Deployment, says},
    pages::editions::{add_note, two_pages},
};

/// `RELEASE=3 cargo test --test api record_a_store -- --ignored`, once a release has changed what is stored.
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
    let edited = furnish_edition(app).await;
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
    let pages = json!({ edited.to_string(): without_address(app, edited).await });
    let recorded =
        json!({ "key": app.key, "image": image, "holdings": app.holdings().await, "pages": pages });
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
    app.until_count("jobs WHERE status = 'completed'", 1).await;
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
    image
}

/// Answers a page with a table, marks, a note and a replacement. Its hand has no weights, which stay out of the repository.
async fn furnish_edition(app: &TestApp) -> u64 {
    let page = two_pages(app).await.remove(0);
    let (image, selection) = (page.image, json!({ "collection": "Registers" }));
    add_note(app, image).await;
    let lines = annotations(&app.page(image).await.annotation_page_json, "line");
    let line = json!({ "annotationId": lines.last().unwrap()["id"], "text": "The end", "matches": [{ "start": 4, "end": 7 }] });
    let pages = json!([{ "itemImageId": image, "lines": [line] }]);
    for (name, request) in [
        (
            "EditionService/ReplaceText",
            json!({ "replacementId": uuid::Uuid::new_v4(), "find": "end", "replaceWith": "close", "pages": pages }),
        ),
        (
            "ProjectService/DescribeItem",
            json!({ "itemId": page.item, "collection": "Registers" }),
        ),
        (
            "ProjectService/SetFieldPublic",
            json!({ "label": "Parish", "isPublic": true }),
        ),
        (
            "ProjectService/PublishPages",
            json!({ "selection": selection }),
        ),
        (
            "HandService/SetKeepLearning",
            json!({ "selection": selection, "keepLearning": true }),
        ),
    ] {
        call(app, name, request).await;
    }
    app.sql(&format!(
        "WITH hand AS (INSERT INTO hands (workspace_id, user_id, name, status) VALUES (1, 1, 'A clerk', 'canceled') RETURNING id)
         INSERT INTO hand_pages SELECT id, workspace_id, item_id, image_id, revision FROM hand, pages WHERE image_id = {image}"
    ))
    .await;
    app.until_count("pages WHERE NOT indexed AND workspace_id > 0", 0)
        .await;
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
