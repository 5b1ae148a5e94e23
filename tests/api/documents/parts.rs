//! A document that comes as a batch of its parts.

use bytes::Bytes;
use scribe_proto::{Client, Code, ConnectError, rpc, v1 as pb};
use sha2::{Digest, Sha256};

use super::zip;
use crate::harness::{NO_JOBS, TestApp, code, fixtures::blank};

const FILLER_BYTES: usize = 30_000;

/// Two pages, in three parts.
fn parts() -> Vec<Bytes> {
    let (image, filler) = (blank(30, 20, "png"), vec![0; FILLER_BYTES]);
    let file = zip(&[
        ("1.png", &image),
        ("filler.bin", &filler),
        ("2.png", &image),
    ]);
    file.chunks(file.len().div_ceil(3))
        .map(Bytes::copy_from_slice)
        .collect()
}

fn declaration(id: &str, parts: &[Bytes]) -> pb::StartUploadBatchRequest {
    let files = parts.iter().map(|part| pb::UploadBatchFileInput {
        filename: "book.zip".into(),
        size: part.len() as u64,
        content_sha256: hex::encode(Sha256::digest(part)),
    });
    pb::StartUploadBatchRequest {
        batch_id: id.into(),
        files: files.collect(),
        document: Some(Default::default()),
        ..Default::default()
    }
}

async fn start(client: &Client, id: &str, parts: &[Bytes]) -> String {
    let started = client
        .call(rpc::StartUploadBatch, declaration(id, parts))
        .await;
    started.unwrap().item.unwrap().id
}

async fn send(client: &Client, id: &str, parts: &[Bytes], sequences: &[u32]) {
    for &sequence in sequences {
        let request = pb::UploadItemImageRequest {
            batch_id: id.into(),
            sequence,
            image_data: parts[sequence as usize - 1].clone(),
            ..Default::default()
        };
        client.call(rpc::UploadItemImage, request).await.unwrap();
    }
}

async fn close(client: &Client, id: &str) -> Result<pb::CloseUploadBatchResponse, ConnectError> {
    let request = pb::CloseUploadBatchRequest {
        batch_id: id.into(),
    };
    client.call(rpc::CloseUploadBatch, request).await
}

#[tokio::test]
async fn parts_arrive_at_any_replica_and_need_room_only_once_and_one_that_was_swept_is_asked_for_again()
 {
    let room = (FILLER_BYTES * 3 / 2).to_string();
    let app = TestApp::with(&[NO_JOBS, &[("quota.workspace.upload_bytes", &room)]].concat()).await;
    let (replica, parts) = (app.replica(&[]).await, parts());
    let other = app.client_of(&replica);
    let item = start(&app.client, "b", &parts).await;
    let second = app
        .client
        .call(rpc::StartUploadBatch, declaration("c", &parts))
        .await;
    assert_eq!(code(second), Code::ResourceExhausted);

    send(&app.client, "b", &parts, &[3]).await;
    assert_eq!(
        app.usage().await.used.unwrap().upload_bytes,
        parts[2].len() as u64
    );
    app.expire_leases().await;
    app.until_count("uploads", 0).await;
    assert_eq!(
        app.batch("b").await.files[2].status(),
        pb::UploadBatchFileStatus::Pending
    );

    send(&app.client, "b", &parts, &[2, 2]).await;
    send(&other, "b", &parts, &[3]).await;
    assert_eq!(code(close(&other, "b").await), Code::FailedPrecondition);
    assert_eq!(app.item(&item).await.progress.unwrap().awaited_files, 1);
    send(&other, "b", &parts, &[1]).await;
    for client in [&other, &app.client] {
        let batch = close(client, "b").await.unwrap().batch.unwrap();
        assert_eq!(batch.status(), pb::UploadBatchStatus::Completed);
    }

    assert_eq!(app.document(&item).await.pages, 2);
    let item = app.item(&item).await;
    assert!(item.images.iter().map(|it| it.sequence).eq([1, 2]) && item.open_batch_ids.is_empty());
    app.assert_consistent().await;
    assert_eq!(
        [app.count("uploads").await, app.count("reservations").await],
        [2, 0]
    );
}

#[tokio::test]
async fn a_cancel_and_a_delete_remove_the_parts_and_a_bad_declaration_or_file_is_refused() {
    let (app, parts) = (TestApp::with(NO_JOBS).await, parts());
    let (cancelled, deleted) = (
        start(&app.client, "a", &parts).await,
        start(&app.client, "b", &parts[..2]).await,
    );
    send(&app.client, "a", &parts, &[1]).await;
    send(&app.client, "b", &parts, &[1, 2]).await;
    assert_eq!(code(close(&app.client, "b").await), Code::InvalidArgument);

    let mut huge = declaration("c", &vec![Bytes::new(); 21]);
    huge.files.iter_mut().for_each(|part| part.size = 100 << 20);
    let appended = pb::StartUploadBatchRequest {
        item_id: cancelled,
        ..declaration("d", &parts)
    };
    for (request, expected) in [
        (huge, Code::ResourceExhausted),
        (appended, Code::InvalidArgument),
    ] {
        assert_eq!(
            code(app.client.call(rpc::StartUploadBatch, request).await),
            expected
        );
    }

    let cancel = pb::CancelUploadBatchRequest {
        batch_id: "a".into(),
    };
    app.client
        .call(rpc::CancelUploadBatch, cancel)
        .await
        .unwrap();
    app.delete(&deleted).await;
    app.assert_consistent().await;
    let usage = app.usage().await;
    assert_eq!(
        [usage.used, usage.reserved].map(|it| it.unwrap().upload_bytes),
        [0, 0]
    );
}

#[tokio::test]
async fn the_command_goes_on_from_the_part_where_it_broke() {
    let (app, folder) = (TestApp::with(NO_JOBS).await, tempfile::tempdir().unwrap());
    let file = zip(&[
        ("1.png", &blank(30, 20, "png")),
        ("filler.bin", &vec![0; 9 << 20]),
    ]);
    std::fs::write(folder.path().join("book.zip"), file).unwrap();
    let ingest = async || {
        let mut command = app.scribe(&["ingest", "book.zip", "--collection", "Papers"]);
        command.current_dir(&folder).output().await.unwrap()
    };
    let broken = app
        .refusing(
            "upload_batch_files",
            "sequence = 2 AND status = 'completed'",
            ingest(),
        )
        .await;
    assert_eq!(broken.status.code(), Some(1));

    let resumed = ingest().await;

    let line = String::from_utf8(resumed.stdout).unwrap();
    let item = app.item(line.split('\t').next().unwrap()).await;
    assert_eq!((item.images.len(), &*item.collection), (1, "Papers"));
    assert_eq!(
        app.count("upload_batch_files WHERE sequence = 1 AND attempt_count = 1")
            .await,
        1
    );
    assert_eq!(app.count("items").await, 1);
}
