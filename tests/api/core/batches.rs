use bytes::Bytes;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, UploadBatchFileStatus as File, UploadBatchStatus as Batch},
};

use crate::harness::{
    NO_JOBS, TestApp, code,
    fixtures::{blank, declaration, file},
};

fn states(batch: &pb::UploadBatch) -> Vec<File> {
    batch.files.iter().map(|file| file.status()).collect()
}

#[tokio::test]
async fn a_batch_keeps_its_declaration_and_order_and_replays_its_answers() {
    let app = TestApp::with(NO_JOBS).await;
    let (one, two) = (blank(30, 20, "png"), blank(20, 30, "tif"));
    let declaration = declaration("b", &[("1.png", &one), ("2.tif", &two)]);
    let start = async |declaration| app.client.call(rpc::StartUploadBatch, declaration).await;
    let upload = async |sequence, bytes| {
        app.client
            .call(rpc::UploadItemImage, file("b", sequence, bytes))
            .await
    };
    let item = start(declaration.clone()).await.unwrap().item.unwrap();
    assert_eq!(
        start(declaration.clone()).await.unwrap().item.unwrap().id,
        item.id
    );
    for other in [
        pb::StartUploadBatchRequest {
            name: "Other".into(),
            ..declaration.clone()
        },
        pb::StartUploadBatchRequest {
            context_id: 1,
            ..declaration.clone()
        },
        pb::StartUploadBatchRequest {
            files: declaration.files.iter().rev().cloned().collect(),
            ..declaration.clone()
        },
    ] {
        assert_eq!(code(start(other).await), Code::AlreadyExists);
    }

    let mut altered = one.to_vec();
    altered[40] ^= 1;
    let altered = Bytes::from(altered);
    for (sequence, bytes) in [(1, &two), (1, &altered), (3, &one)] {
        assert_eq!(code(upload(sequence, bytes).await), Code::InvalidArgument);
    }
    assert_eq!(app.batch("b").await.files[0].attempt_count, 0);

    let second = upload(2, &two).await.unwrap();
    assert_eq!(
        states(&second.batch.unwrap()),
        [File::Pending, File::Completed]
    );
    assert_eq!(
        upload(1, &one).await.unwrap().batch.unwrap().status(),
        Batch::Completed
    );
    let replay = upload(2, &two).await.unwrap();
    assert_eq!(
        (replay.image, replay.transcription_job_id),
        (second.image, second.transcription_job_id)
    );
    let images = app.item(&item.id).await.images;
    let shown: Vec<_> = images
        .iter()
        .map(|it| (it.sequence, &*it.label, it.width, it.revision))
        .collect();
    assert_eq!(shown, [(1, "1.png", 30, 1), (2, "2.tif", 20, 1)]);

    let cancel = |id: &str| {
        app.client.call(
            rpc::CancelUploadBatch,
            pb::CancelUploadBatchRequest {
                batch_id: id.into(),
            },
        )
    };
    assert_eq!(code(cancel("b").await), Code::FailedPrecondition);
    assert_eq!(code(cancel("other").await), Code::NotFound);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_declaration_that_is_malformed_or_over_a_quota_makes_nothing() {
    let quotas = [
        ("quota.workspace.upload_bytes", "10000"),
        ("quota.deployment.images", "3"),
        ("quota.deployment.items", "1"),
    ];
    let app = TestApp::with(&[NO_JOBS, &quotas].concat()).await;
    let sound = declaration("", &[("1.png", &blank(30, 20, "png"))])
        .files
        .remove(0);
    let start = async |id: &str, files| {
        app.client
            .call(
                rpc::StartUploadBatch,
                pb::StartUploadBatchRequest {
                    files,
                    ..declaration(id, &[])
                },
            )
            .await
    };
    let sized = |size| pb::UploadBatchFileInput {
        size,
        ..sound.clone()
    };
    let shouted = pb::UploadBatchFileInput {
        content_sha256: sound.content_sha256.to_uppercase(),
        ..sound.clone()
    };

    for files in [
        vec![],
        vec![shouted],
        vec![sized(0)],
        vec![sized((100 << 20) + 1)],
        vec![sized(1); 1001],
    ] {
        assert_eq!(code(start("b", files).await), Code::InvalidArgument);
    }
    start("first", vec![sized(1)]).await.unwrap();
    let full = async |files, setting| {
        let refusal = start("b", files).await.unwrap_err();
        assert!(
            refusal.code == Code::ResourceExhausted && refusal.message.contains::<&str>(setting),
            "{refusal}"
        );
    };
    full(vec![sized(10_000)], "quota.workspace.upload_bytes").await;
    full(vec![sized(1)], "quota.deployment.items").await;
    let item_id = app.batch("first").await.item_id;
    let more = pb::StartUploadBatchRequest {
        item_id,
        files: vec![sized(1); 3],
        ..declaration("b", &[])
    };
    assert!(
        app.client
            .call(rpc::StartUploadBatch, more)
            .await
            .unwrap_err()
            .message
            .contains("quota.deployment.images")
    );

    assert_eq!(
        [app.count("items").await, app.count("upload_batches").await],
        [1, 1]
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_bad_file_runs_out_of_attempts_and_closing_keeps_the_others() {
    let app = TestApp::with(&[NO_JOBS, &[("ingest.max_attempts", "2")]].concat()).await;
    let (good, bad) = (blank(30, 20, "png"), Bytes::from("not an image"));
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("b", &[("1.png", &good), ("2.png", &bad)]),
        )
        .await
        .unwrap();
    let job = app
        .client
        .call(rpc::UploadItemImage, file("b", 1, &good))
        .await
        .unwrap()
        .transcription_job_id;
    for expected in [
        Code::InvalidArgument,
        Code::InvalidArgument,
        Code::FailedPrecondition,
    ] {
        assert_eq!(
            code(
                app.client
                    .call(rpc::UploadItemImage, file("b", 2, &bad))
                    .await
            ),
            expected
        );
    }
    let failed = &app.batch("b").await.files[1];
    assert!(
        failed.status() == File::Failed
            && failed.attempt_count == 2
            && !failed.error_message.is_empty()
    );

    let closed = app
        .client
        .call(
            rpc::CloseUploadBatch,
            pb::CloseUploadBatchRequest {
                batch_id: "b".into(),
            },
        )
        .await
        .unwrap();
    assert_eq!(
        states(&closed.batch.unwrap()),
        [File::Completed, File::Canceled]
    );
    assert_eq!(
        app.job(job).await.status(),
        pb::TranscriptionJobStatus::Pending
    );
    assert_eq!(app.usage().await.reserved.unwrap(), Default::default());
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_cancelled_batch_commits_nothing_more() {
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let image = blank(30, 20, "png");
    let files = [("1.png", &image), ("2.png", &image), ("3.png", &image)];
    app.client
        .call(rpc::StartUploadBatch, declaration("b", &files))
        .await
        .unwrap();
    let job = app
        .client
        .call(rpc::UploadItemImage, file("b", 1, &image))
        .await
        .unwrap()
        .transcription_job_id;

    let mut staging = app.pause("BEFORE INSERT ON uploads").await;
    let (late, ()) = tokio::join!(
        app.client.call(rpc::UploadItemImage, file("b", 2, &image)),
        async {
            staging.reached().await;
            let other = app.client_of(&replica);
            assert_eq!(
                code(other.call(rpc::UploadItemImage, file("b", 2, &image)).await),
                Code::AlreadyExists
            );
            for _ in 0..2 {
                other
                    .call(
                        rpc::CancelUploadBatch,
                        pb::CancelUploadBatchRequest {
                            batch_id: "b".into(),
                        },
                    )
                    .await
                    .unwrap();
            }
            staging.resume().await;
        }
    );

    assert_eq!(code(late), Code::FailedPrecondition);
    assert_eq!(
        code(
            app.client
                .call(rpc::UploadItemImage, file("b", 3, &image))
                .await
        ),
        Code::FailedPrecondition
    );
    assert_eq!(
        states(&app.batch("b").await),
        [File::Completed, File::Canceled, File::Canceled]
    );
    assert_eq!(
        app.job(job).await.status(),
        pb::TranscriptionJobStatus::Canceled
    );
    app.assert_consistent().await;
    assert_eq!(
        (
            app.count("item_images").await,
            app.usage().await.used.unwrap().upload_bytes
        ),
        (1, image.len() as u64)
    );
}

#[tokio::test]
async fn a_key_that_may_only_create_reaches_only_its_own_batches() {
    let app = TestApp::with(NO_JOBS).await;
    let creator = async || {
        app.key_with(scribe_domain::Role::Create, &["items:create"])
            .await
    };
    let (own, other, image) = (creator().await, creator().await, blank(30, 20, "png"));
    own.call(
        rpc::StartUploadBatch,
        declaration("b", &[("1.png", &image)]),
    )
    .await
    .unwrap();
    assert_eq!(
        code(other.call(rpc::UploadItemImage, file("b", 1, &image)).await),
        Code::PermissionDenied
    );
    assert_eq!(
        own.call(rpc::UploadItemImage, file("b", 1, &image))
            .await
            .unwrap()
            .batch
            .unwrap()
            .completed_files,
        1
    );
}

#[tokio::test]
async fn items_are_listed_newest_first_in_pages_bound_to_their_filter() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(30, 20, "png");
    for name in ["100% a", "b", "100% c", "100% d"] {
        app.client
            .call(
                rpc::StartUploadBatch,
                declaration(&name[name.len() - 1..], &[(name, &image)]),
            )
            .await
            .unwrap();
    }
    let list = async |query: &str, page_token| {
        app.client
            .call(
                rpc::ListItems,
                pb::ListItemsRequest {
                    page_size: 2,
                    page_token,
                    query: query.into(),
                    ..Default::default()
                },
            )
            .await
    };
    let first = list("%", String::new()).await.unwrap();
    let second = list("%", first.next_page_token.clone()).await.unwrap();
    let names: Vec<_> = first
        .items
        .iter()
        .chain(&second.items)
        .map(|item| &*item.name)
        .collect();
    assert_eq!(
        (names, &*second.next_page_token),
        (vec!["100% d", "100% c", "100% a"], "")
    );
    assert_eq!(
        code(list("b", first.next_page_token).await),
        Code::InvalidArgument
    );
}
