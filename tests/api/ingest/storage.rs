//! Quotas, deletion and cleanup, with blobs in a folder and on a real S3 server.

use futures::future::join_all;
use http::StatusCode;
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{
    S3, StandIn, TestApp, Uploaded, code,
    fixtures::{blank, declaration, file, hocr},
    import_request, status,
};

struct Deployment {
    app: TestApp,
    source: StandIn,
    s3: Option<String>,
}

impl Deployment {
    async fn start(s3: Option<&S3>, settings: &[(&str, &str)]) -> Self {
        let (source, prefix, mut settings) = (
            StandIn::start().await,
            uuid::Uuid::new_v4().to_string(),
            settings.to_vec(),
        );
        if let Some(s3) = s3 {
            settings.extend(s3.settings());
            settings.push(("blobs.s3.prefix", &prefix));
        }
        Self {
            app: TestApp::reaching(&source, &settings).await,
            source,
            s3: s3.map(|s3| s3.endpoint.clone()),
        }
    }

    async fn set_blob_store(&mut self, up: bool) {
        let (blobs, aside) = (
            self.app.folder().join("blobs"),
            self.app.folder().join("aside"),
        );
        match (&self.s3, up) {
            (Some(endpoint), _) => {
                self.source.serve("*", StatusCode::SERVICE_UNAVAILABLE);
                self.app
                    .restart(&[(
                        "blobs.s3.endpoint",
                        if up { endpoint } else { &self.source.url },
                    )])
                    .await;
            }
            (None, false) => std::fs::rename(&blobs, aside)
                .and_then(|()| std::fs::write(blobs, ""))
                .unwrap(),
            (None, true) => {
                self.app.server.kill().await;
                std::fs::remove_file(&blobs)
                    .and_then(|()| std::fs::rename(aside, blobs))
                    .unwrap();
                self.app.restart(&[]).await;
            }
        }
    }
}

async fn racing_uploads_never_pass_a_quota(s3: Option<&S3>) {
    let image_data = blank(900, 400, "png");
    let [three, five] = [3, 5].map(|count| (image_data.len() * count).to_string());
    let quotas = [
        ("quota.workspace.upload_bytes", &*three),
        ("quota.deployment.upload_bytes", &five),
    ];
    let app = Deployment::start(s3, &quotas).await.app;
    let replica = app.replica(&[]).await;
    let request = |key: usize| pb::ProcessHocrRequest {
        hocr: hocr(&["one"]),
        image_data: image_data.clone(),
        idempotency_key: key.to_string(),
        ..Default::default()
    };
    let elsewhere = app.new_workspace().await.to_string();
    let other_key = crate::harness::stdout(&mut app.scribe(&[
        "admin",
        "key",
        "create",
        "other",
        "--workspace",
        &elsewhere,
    ]))
    .await;
    for (key, admitted, limit) in [
        (&*app.key, 3, "quota.workspace.upload_bytes"),
        (other_key.trim(), 2, "quota.deployment.upload_bytes"),
    ] {
        let clients = [app.url(), &replica.url].map(|url| scribe_proto::Client::new(url, key));
        let outcomes =
            join_all((0..12).map(|key| clients[key % 2].call(rpc::ProcessHocr, request(key))))
                .await;
        let refusals: Vec<_> = outcomes.into_iter().filter_map(Result::err).collect();
        assert_eq!(refusals.len(), 12 - admitted);
        assert!(
            refusals
                .iter()
                .all(|it| it.code == Code::ResourceExhausted && it.message.contains(limit)),
            "{refusals:?}"
        );
    }
    assert_eq!(app.count("uploads").await, 5);
    app.assert_consistent().await;
}

async fn a_delete_succeeds_with_the_blob_store_down_and_frees_quota_when_the_blob_is_gone(
    s3: Option<&S3>,
) {
    let mut deployment = Deployment::start(s3, &[]).await;
    let page = deployment.app.page_with(&["one two"]).await;
    let stored = deployment
        .app
        .client
        .get(&page.image_url)
        .send()
        .await
        .unwrap()
        .bytes()
        .await
        .unwrap();
    assert_eq!(stored, blank(900, 400, "png"));
    deployment.set_blob_store(false).await;

    let app = &deployment.app;
    app.delete(&page.item).await;
    app.until_count(
        "intents WHERE kind = 'remove_upload' AND last_error = 'the blob store failed'",
        1,
    )
    .await;
    assert_eq!(status(&app.client, &page.image_url).await, 404);
    assert_eq!(
        app.usage().await.used.unwrap(),
        pb::ResourceAmounts {
            upload_bytes: stored.len() as u64,
            ..Default::default()
        }
    );

    deployment.set_blob_store(true).await;
    deployment.app.until_count("uploads", 0).await;
    assert_eq!(
        deployment.app.usage().await.used.unwrap(),
        Default::default()
    );
    deployment.app.assert_consistent().await;
}

async fn a_late_reference_cannot_race_a_blobs_removal(s3: Option<&S3>) {
    let app = Deployment::start(s3, &[]).await.app;
    let request = pb::ProcessHocrRequest {
        hocr: hocr(&["one"]),
        image_data: blank(900, 400, "png"),
        idempotency_key: "k".into(),
        ..Default::default()
    };
    let hurry = async || {
        app.sql("UPDATE intents SET run_at = now() WHERE id IN (SELECT id FROM intents FOR UPDATE SKIP LOCKED)").await
    };

    // The removal comes first: the reference is refused while only the tombstone is left.
    let mut commit = app.pause("BEFORE INSERT ON items").await;
    let mut forget = app.pause("BEFORE DELETE ON uploads").await;
    let (late, ()) = tokio::join!(app.client.call(rpc::ProcessHocr, request.clone()), async {
        commit.reached().await;
        hurry().await;
        forget.reached().await;
        commit.resume().await;
        forget.resume().await;
    });
    assert_eq!(code(late), Code::FailedPrecondition);
    app.assert_consistent().await;
    assert_eq!(
        [app.count("items").await, app.count("uploads").await],
        [0, 0]
    );

    // The reference comes first: a removal that has already been claimed waits for it, and leaves the blob.
    let mut attach = app.pause("AFTER UPDATE OF state ON uploads").await;
    let (early, ()) = tokio::join!(app.client.call(rpc::ProcessHocr, request), async {
        attach.reached().await;
        hurry().await;
        app.until_count(
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
            2,
        )
        .await;
        attach.resume().await;
    });
    app.until_count(
        "pg_stat_activity WHERE datname = current_database() AND state <> 'idle' AND query LIKE 'SELECT FROM uploads%'",
        0,
    )
    .await;
    app.assert_consistent().await;
    assert_eq!(status(&app.client, &early.unwrap().image_url).await, 200);
}

async fn a_deleted_item_leaves_no_trace_and_can_be_imported_again(s3: Option<&S3>) {
    let Deployment { app, source, .. } = Deployment::start(s3, &[]).await;
    let image = blank(900, 400, "png");
    let files = [("1.png", &image), ("2.png", &image), ("3.png", &image)];
    let manifest = import_request(&source.serve("/manifest", source.manifest(2).to_string()));
    let mut earlier = Vec::new();
    for _ in 0..2 {
        app.client
            .call(rpc::StartUploadBatch, declaration("b", &files))
            .await
            .unwrap();
        app.client
            .call(rpc::UploadItemImage, file("b", 1, &image))
            .await
            .unwrap();
        let with_text = pb::UploadItemImageRequest {
            ocr: hocr(&["one two"]).into(),
            ..file("b", 2, &image)
        };
        let page = app
            .client
            .call(rpc::UploadItemImage, with_text)
            .await
            .unwrap()
            .image
            .unwrap();
        app.correct(page.id, "one two", "a private sentence").await;
        app.publish(page.id).await;
        let mark = pb::MarkGroundTruthRequest {
            item_image_id: page.id,
            expected_revision: 2,
            marked: true,
        };
        app.client.call(rpc::MarkGroundTruth, mark).await.unwrap();
        app.reviewer(&Uploaded {
            item: page.item_id.clone(),
            image: page.id,
            job: 0,
            image_url: String::new(),
        })
        .await;
        let imported = app
            .client
            .call(rpc::ImportManifest, manifest.clone())
            .await
            .unwrap()
            .item
            .unwrap();

        for item in [page.item_id, imported.id] {
            assert!(!earlier.contains(&item));
            app.delete(&item).await;
            earlier.push(item);
        }

        assert_eq!(
            code(
                app.client
                    .call(rpc::UploadItemImage, file("b", 3, &image))
                    .await
            ),
            Code::NotFound
        );
        app.until_count("intents", 0).await;
        app.assert_consistent().await;
        let usage = app.usage().await;
        assert_eq!(
            (
                usage.used.unwrap(),
                usage.reserved.unwrap(),
                app.count("sessions").await
            ),
            Default::default()
        );
    }
}

macro_rules! on_both {
    ($($test:ident),*) => {
        mod in_a_folder {
            $(#[tokio::test] async fn $test() { super::$test(None).await; })*
        }

        #[tokio::test]
        async fn all_of_it_holds_on_s3() {
            let Some(s3) = S3::start().await else { return };
            $($test(Some(&s3)).await;)*
        }
    };
}

on_both!(
    racing_uploads_never_pass_a_quota,
    a_delete_succeeds_with_the_blob_store_down_and_frees_quota_when_the_blob_is_gone,
    a_late_reference_cannot_race_a_blobs_removal,
    a_deleted_item_leaves_no_trace_and_can_be_imported_again
);

#[tokio::test]
async fn blobs_are_removed_from_a_store_that_has_no_bulk_delete() {
    let Deployment {
        mut app, source, ..
    } = Deployment::start(None, &[]).await;
    let page = app.page_with(&["one"]).await;
    source.on("*", async |asked| match asked.method.as_str() {
        "DELETE" => StatusCode::NO_CONTENT,
        _ => StatusCode::NOT_IMPLEMENTED,
    });
    app.restart(&[
        ("blobs.s3.endpoint", &source.url),
        ("blobs.s3.bucket", "scribe"),
        ("blobs.s3.access_key_id", "id"),
        ("blobs.s3.secret_access_key", "secret"),
    ])
    .await;

    app.delete(&page.item).await;

    app.until_count("uploads", 0).await;
    assert!(
        source
            .asked("/scribe/")
            .iter()
            .any(|it| it.method == "DELETE")
    );
}
