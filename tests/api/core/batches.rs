use bytes::Bytes;
use scribe_proto::{
    Code, rpc,
    v1::{self as pb, UploadBatchFileStatus as File, UploadBatchStatus as Batch},
};

use crate::harness::{
    NO_JOBS, TestApp, code,
    fixtures::{blank, declaration, file},
};

async fn batch(app: &TestApp, id: &str) -> pb::UploadBatch {
    app.client
        .call(rpc::GetUploadBatch, pb::GetUploadBatchRequest { batch_id: id.into() })
        .await
        .unwrap()
        .batch
        .unwrap()
}

fn states(batch: &pb::UploadBatch) -> Vec<File> {
    batch.files.iter().map(|file| file.status()).collect()
}

#[tokio::test]
async fn a_batch_keeps_its_declaration_and_order_and_replays_its_answers() {
    let app = TestApp::with(NO_JOBS).await;
    let (one, two) = (blank(30, 20, "png"), blank(20, 30, "tif"));
    let declaration = declaration("b", &[("1.png", &one), ("2.tif", &two)]);
    let start = async |declaration| app.client.call(rpc::StartUploadBatch, declaration).await;
    let upload = async |sequence, bytes| app.client.call(rpc::UploadItemImage, file("b", sequence, bytes)).await;
    let item = start(declaration.clone()).await.unwrap().item.unwrap();
    assert_eq!(start(declaration.clone()).await.unwrap().item.unwrap().id, item.id);
    let renamed = pb::StartUploadBatchRequest { name: "Other".into(), ..declaration };
    assert_eq!(code(start(renamed).await), Code::AlreadyExists);

    let mut altered = one.to_vec();
    altered[40] ^= 1;
    let altered = Bytes::from(altered);
    for (sequence, bytes) in [(1, &two), (1, &altered), (3, &one)] {
        assert_eq!(code(upload(sequence, bytes).await), Code::InvalidArgument);
    }
    assert_eq!(batch(&app, "b").await.files[0].attempt_count, 0);

    let second = upload(2, &two).await.unwrap();
    assert_eq!(states(&second.batch.unwrap()), [File::Pending, File::Completed]);
    assert_eq!(upload(1, &one).await.unwrap().batch.unwrap().status(), Batch::Completed);
    let replay = upload(2, &two).await.unwrap();
    assert_eq!((replay.image, replay.transcription_job_id), (second.image, second.transcription_job_id));
    let images = app.item(&item.id).await.images;
    let shown: Vec<_> = images.iter().map(|it| (it.sequence, &*it.label, it.width, it.revision)).collect();
    assert_eq!(shown, [(1, "1.png", 30, 1), (2, "2.tif", 20, 1)]);

    let cancel =
        |id: &str| app.client.call(rpc::CancelUploadBatch, pb::CancelUploadBatchRequest { batch_id: id.into() });
    assert_eq!(code(cancel("b").await), Code::FailedPrecondition);
    assert_eq!(code(cancel("other").await), Code::NotFound);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_bad_file_runs_out_of_attempts_and_closing_keeps_the_others() {
    let app = TestApp::with(&[NO_JOBS, &[("ingest.max_attempts", "2")]].concat()).await;
    let (good, bad) = (blank(30, 20, "png"), Bytes::from("not an image"));
    app.client.call(rpc::StartUploadBatch, declaration("b", &[("1.png", &good), ("2.png", &bad)])).await.unwrap();
    let job = app.client.call(rpc::UploadItemImage, file("b", 1, &good)).await.unwrap().transcription_job_id;
    for expected in [Code::InvalidArgument, Code::InvalidArgument, Code::FailedPrecondition] {
        assert_eq!(code(app.client.call(rpc::UploadItemImage, file("b", 2, &bad)).await), expected);
    }
    let failed = &batch(&app, "b").await.files[1];
    assert!(failed.status() == File::Failed && failed.attempt_count == 2 && !failed.error_message.is_empty());

    let closed =
        app.client.call(rpc::CloseUploadBatch, pb::CloseUploadBatchRequest { batch_id: "b".into() }).await.unwrap();
    assert_eq!(states(&closed.batch.unwrap()), [File::Completed, File::Canceled]);
    assert_eq!(app.job(job).await.status(), pb::TranscriptionJobStatus::Pending);
    assert_eq!(app.usage().await.reserved.unwrap(), Default::default());
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_cancelled_batch_commits_nothing_more() {
    let app = TestApp::with(NO_JOBS).await;
    let replica = app.replica(&[]).await;
    let image = blank(30, 20, "png");
    let files = [("1.png", &image), ("2.png", &image), ("3.png", &image)];
    app.client.call(rpc::StartUploadBatch, declaration("b", &files)).await.unwrap();
    let job = app.client.call(rpc::UploadItemImage, file("b", 1, &image)).await.unwrap().transcription_job_id;

    let mut staging = app.pause("BEFORE INSERT ON uploads").await;
    let (late, ()) = tokio::join!(app.client.call(rpc::UploadItemImage, file("b", 2, &image)), async {
        staging.reached().await;
        let other = app.client_of(&replica);
        assert_eq!(code(other.call(rpc::UploadItemImage, file("b", 2, &image)).await), Code::AlreadyExists);
        for _ in 0..2 {
            other.call(rpc::CancelUploadBatch, pb::CancelUploadBatchRequest { batch_id: "b".into() }).await.unwrap();
        }
        staging.resume().await;
    });

    assert_eq!(code(late), Code::FailedPrecondition);
    assert_eq!(code(app.client.call(rpc::UploadItemImage, file("b", 3, &image)).await), Code::FailedPrecondition);
    assert_eq!(states(&batch(&app, "b").await), [File::Completed, File::Canceled, File::Canceled]);
    assert_eq!(app.job(job).await.status(), pb::TranscriptionJobStatus::Canceled);
    app.assert_consistent().await;
    assert_eq!((app.count("item_images").await, app.usage().await.used.unwrap().upload_bytes), (1, image.len() as u64));
}

#[tokio::test]
async fn a_key_that_may_only_create_reaches_only_its_own_batches() {
    let app = TestApp::with(NO_JOBS).await;
    let creator = async || app.key_with(scribe_domain::Role::Create, &["items:create"]).await;
    let (own, other, image) = (creator().await, creator().await, blank(30, 20, "png"));
    own.call(rpc::StartUploadBatch, declaration("b", &[("1.png", &image)])).await.unwrap();
    assert_eq!(code(other.call(rpc::UploadItemImage, file("b", 1, &image)).await), Code::PermissionDenied);
    assert_eq!(own.call(rpc::UploadItemImage, file("b", 1, &image)).await.unwrap().batch.unwrap().completed_files, 1);
}

#[tokio::test]
async fn items_are_listed_newest_first_in_pages_bound_to_their_filter() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(30, 20, "png");
    for name in ["100% a", "b", "100% c", "100% d"] {
        app.client.call(rpc::StartUploadBatch, declaration(&name[name.len() - 1..], &[(name, &image)])).await.unwrap();
    }
    let list = async |query: &str, page_token| {
        app.client.call(rpc::ListItems, pb::ListItemsRequest { page_size: 2, page_token, query: query.into() }).await
    };
    let first = list("%", String::new()).await.unwrap();
    let second = list("%", first.next_page_token.clone()).await.unwrap();
    let names: Vec<_> = first.items.iter().chain(&second.items).map(|item| &*item.name).collect();
    assert_eq!((names, &*second.next_page_token), (vec!["100% d", "100% c", "100% a"], ""));
    assert_eq!(code(list("b", first.next_page_token).await), Code::InvalidArgument);
}
