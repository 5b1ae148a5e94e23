//! A use case commits whole or not at all. Each test makes the database refuse one of its last writes.

use scribe_proto::{Code, ConnectError, rpc, v1 as pb};

use crate::harness::{
    NO_JOBS, TestApp, code,
    fixtures::{blank, declaration, file, hocr},
    status,
};

#[tokio::test]
async fn a_save_that_fails_at_its_event_leaves_page_history_index_and_score_as_they_were() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let save = app.correction(page.image, "one two", "one three").await;
    let before = (app.page(page.image).await, app.usage().await);

    assert_eq!(
        code(
            app.refusing(
                "events",
                "true",
                app.client.call(rpc::SaveAnnotationPage, save)
            )
            .await
        ),
        Code::Internal
    );

    assert_eq!((app.page(page.image).await, app.usage().await), before);
    for rows in [
        "page_revisions",
        "page_lines WHERE text = 'one two'",
        "current_ocr_runs WHERE correction_distance IS NULL",
    ] {
        assert_eq!(app.count(rows).await, 1, "{rows}");
    }
    assert_eq!(
        app.correct(page.image, "one two", "one four")
            .await
            .revision,
        2
    );
}

#[tokio::test]
async fn a_page_is_published_only_with_sound_bytes_and_with_its_promise_to_the_mirror() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let request = pb::PublishItemImageEditsRequest {
        item_image_id: page.image,
        expected_revision: 1,
    };
    let publish = || app.client.call(rpc::PublishItemImageEdits, request);

    assert_eq!(
        code(app.refusing("intents", "kind = 'mirror'", publish()).await),
        Code::Internal
    );
    // Its words now lie outside the Canvas.
    let stored: Vec<u8> = sqlx::query_scalar("SELECT content FROM page_revisions")
        .fetch_one(&app.db)
        .await
        .unwrap();
    let narrowed = String::from_utf8(zstd::decode_all(&*stored).unwrap())
        .unwrap()
        .replacen(" 900,", " 50,", 1);
    let narrowed = hex::encode(zstd::bulk::compress(narrowed.as_bytes(), 0).unwrap());
    app.sql(&format!(
        "UPDATE item_images SET width = 50; DELETE FROM current_ocr_runs; UPDATE page_revisions SET content = '\\x{narrowed}'"
    ))
    .await;
    let refusal = publish().await.unwrap_err();

    assert!(
        refusal.code == Code::FailedPrecondition && refusal.message.contains("page 1 cannot be"),
        "{refusal}"
    );
    assert_eq!(status(&app.stranger(), &page.image_url).await, 404);
    assert_eq!(
        [
            app.count("publications").await,
            app.count("events WHERE kind LIKE '%.published'").await
        ],
        [0, 0]
    );
}

#[tokio::test]
async fn an_item_stays_whole_when_the_removal_of_its_blobs_cannot_be_promised() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    let public = app.publish(page.image).await;
    let delete = app.client.call(
        rpc::DeleteItem,
        pb::DeleteItemRequest { item_id: page.item },
    );

    assert_eq!(
        code(
            app.refusing("intents", "kind = 'remove_upload'", delete)
                .await
        ),
        Code::Internal
    );

    assert_eq!(
        (
            app.text(page.image).await,
            status(&app.stranger(), &public).await
        ),
        ("one two".into(), 200)
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_upload_that_fails_inside_scribe_shows_only_a_fixed_text_and_can_be_sent_again() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(900, 400, "png");
    app.client
        .call(
            rpc::StartUploadBatch,
            declaration("b", &[("1.png", &image)]),
        )
        .await
        .unwrap();
    let request = pb::UploadItemImageRequest {
        ocr: hocr(&["planted words"]).into(),
        ..file("b", 1, &image)
    };
    let upload = || app.client.call(rpc::UploadItemImage, request.clone());

    // Postgres quotes the row that it refuses.
    assert_eq!(
        app.refusing("page_lines", "true", upload())
            .await
            .unwrap_err(),
        ConnectError::internal()
    );

    let failed = app.batch("b").await.files.remove(0);
    assert_eq!(
        (failed.status(), &*failed.error_message),
        (pb::UploadBatchFileStatus::Failed, "internal error")
    );
    assert!(app.server.log().contains("a call failed") && !app.server.log().contains("planted"));
    assert_eq!(
        app.text(upload().await.unwrap().image.unwrap().id).await,
        "planted words"
    );
    app.assert_consistent().await;
    assert_eq!(
        [app.count("item_images").await, app.count("uploads").await],
        [1, 1]
    );
}
