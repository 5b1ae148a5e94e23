//! What limits and sweeps a workspace, and what an operator can check.

use scribe_proto::{Code, rpc};

use crate::harness::{
    NO_JOBS, StandIn, TestApp, code,
    fixtures::{blank, declaration, file},
    stdout,
};

#[tokio::test]
async fn check_fails_on_each_kind_of_planted_drift() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    app.correct(page.image, "one two", "one three").await;
    let findings = async || {
        let output = app.scribe(&["admin", "check"]).output().await.unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).unwrap()
    };
    let plants = [
        (
            "UPDATE pages SET workspace_id = workspace_id SIGN 1",
            "rows of pages that match no row of item_images: 1",
        ),
        (
            "UPDATE upload_batch_files SET image_id = image_id SIGN 7",
            "rows of upload_batch_files that match no row of item_images",
        ),
        (
            "UPDATE ledgers SET database_bytes = database_bytes SIGN 1",
            "database_bytes, but a recount gives",
        ),
        (
            "UPDATE page_revisions SET revision = revision SIGN 5 WHERE cause = 'save'",
            "do not form one chain",
        ),
        (
            "UPDATE uploads SET bytes = bytes SIGN 1",
            "images whose upload is not recorded",
        ),
    ];
    for (plant, finding) in plants {
        app.sql(&plant.replace("SIGN", "+")).await;
        assert!(findings().await.contains(finding), "{plant}");
        app.sql(&plant.replace("SIGN", "-")).await;
    }
    app.assert_consistent().await;

    let name = page.image_url.rsplit('/').next().unwrap();
    let blob = app.folder().join("blobs").join(&name[..2]).join(name);
    std::fs::rename(&blob, blob.with_extension("jpg")).unwrap();
    let findings = findings().await;
    assert!(
        findings.contains(".png is missing") && findings.contains(".jpg belongs to no upload"),
        "{findings}"
    );
}

#[tokio::test]
async fn a_removal_that_runs_out_of_attempts_is_parked_until_it_is_retried() {
    let app = TestApp::with(&[NO_JOBS, &[("outbox.max_attempts", "2")]].concat()).await;
    let page = app.page_with(&["one two"]).await;
    app.sql("ALTER TABLE uploads ADD CONSTRAINT broken CHECK (state <> 'removing')")
        .await;
    app.delete(&page.item).await;
    app.until_count("intents WHERE parked_at IS NOT NULL AND attempts = 2", 1)
        .await;
    assert!(
        stdout(&mut app.scribe(&["admin", "check"]))
            .await
            .contains("parked: 1 remove_upload: the database failed")
    );

    app.sql("ALTER TABLE uploads DROP CONSTRAINT broken").await;
    stdout(&mut app.scribe(&["admin", "retry"])).await;
    app.until_count("uploads", 0).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn each_quota_refuses_a_whole_import_and_a_full_workspace_can_still_correct_and_delete() {
    let source = StandIn::start().await;
    let mut app = TestApp::reaching(&source, &[]).await;
    let (page, url) = (
        app.page_with(&["one two"]).await,
        source.serve("/manifest", source.manifest(3).to_string()),
    );
    let full = app.usage().await.used.unwrap().database_bytes.to_string();
    for (resource, limit) in [
        ("active_jobs", "2"),
        ("images", "3"),
        ("database_bytes", &full),
        ("items", "1"),
    ] {
        let setting = format!("quota.workspace.{resource}");
        app.restart(&[(&setting, limit)]).await;
        let refusal = app.import(&url).await.unwrap_err();
        assert!(
            refusal.code == Code::ResourceExhausted && refusal.message.contains(&setting),
            "{refusal}"
        );
    }
    app.correct(page.image, "one two", "one two three").await;
    let padding = (0..400)
        .map(|_| uuid::Uuid::new_v4().to_string())
        .collect::<Vec<_>>()
        .join(" ");
    let too_much = app.correction(page.image, "one two three", &padding).await;
    assert_eq!(
        code(app.client.call(rpc::SaveAnnotationPage, too_much).await),
        Code::ResourceExhausted
    );
    app.delete(&page.item).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn reservations_keys_and_events_are_swept_when_their_time_is_up() {
    let source = StandIn::start().await;
    let app = TestApp::reaching(&source, &[("retention.interval", "100ms")]).await;
    app.import(&source.serve("/manifest", source.manifest(1).to_string()))
        .await
        .unwrap();
    let image = blank(30, 20, "png");
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("b", &[("1.png", &image)]),
        )
        .await
        .unwrap();
    assert_eq!(
        app.usage().await.reserved.unwrap().upload_bytes,
        image.len() as u64
    );

    app.sql(
        "UPDATE reservations SET expires_at = now(); UPDATE operations SET updated_at = now() - interval '31 days'",
    )
    .await;
    app.sql("UPDATE events SET created_at = now() - interval '8 days' WHERE cursor = 1")
        .await;

    for (rows, left) in [("reservations", 0), ("operations", 0), ("events", 1)] {
        app.until_count(rows, left).await;
    }
    app.client
        .call(rpc::UploadItemImage, file("b", 1, &image))
        .await
        .unwrap();
    app.assert_consistent().await;
}
