//! Requests that come twice, late, or from two people.

use scribe_proto::{
    Code, rpc,
    v1::{self as pb, PageState},
};
use serde_json::Value;

use crate::{
    harness::{
        NO_JOBS, TestApp, Uploaded, code, fetch,
        fixtures::{blank, declaration, file, hocr},
        header, status,
    },
    models::vendor::Deployment,
};

#[tokio::test]
async fn a_save_that_changes_nothing_keeps_the_revision_and_the_approval() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["one two"]).await;
    app.correct(page.image, "one two", "one too").await;
    app.mark(&page, PageState::Approved).await;
    let stored = app.page(page.image).await.annotation_page_json;
    let mut respelled: Value = stored.parse().unwrap();
    respelled.sort_all_objects();

    for annotation_page_json in [stored.clone(), format!("{respelled:#}")] {
        let save = pb::SaveAnnotationPageRequest {
            item_image_id: page.image,
            annotation_page_json,
            expected_revision: 2,
        };
        let saved = app
            .client
            .call(rpc::SaveAnnotationPage, save)
            .await
            .unwrap();
        assert_eq!(
            (
                saved.revision,
                &saved.annotation_page_json,
                saved.correction.unwrap().levenshtein_distance
            ),
            (2, &stored, 1)
        );
    }
    let restore = pb::RestorePageRevisionRequest {
        item_image_id: page.image,
        revision: 2,
        expected_revision: 2,
    };
    assert_eq!(
        app.client
            .call(rpc::RestorePageRevision, restore)
            .await
            .unwrap()
            .revision,
        2
    );
    assert_eq!(app.image(&page).await.state(), PageState::Approved);
}

#[tokio::test]
async fn a_save_is_decided_again_when_another_replica_has_changed_the_page_without_a_revision() {
    let app = TestApp::with(NO_JOBS).await;
    let (replica, page) = (app.replica(&[]).await, app.page_with(&["one"]).await);
    app.correct(page.image, "one", "two").await;
    let hand_in = app.marking(&page, PageState::NeedsReview, "").await;
    app.client_of(&replica)
        .call(rpc::SetPageState, hand_in)
        .await
        .unwrap();

    app.correct(page.image, "two", "three").await;

    assert_eq!(app.image(&page).await.state(), PageState::NeedsReview);
}

#[tokio::test]
async fn a_publication_that_was_decided_before_its_item_was_withheld_does_not_commit() {
    let app = TestApp::with(NO_JOBS).await;
    let (replica, page) = (app.replica(&[]).await, app.page_with(&["one"]).await);
    let mut withholding = app.pause("BEFORE INSERT ON events").await;
    let withhold = pb::WithholdRequest {
        item_id: page.item.clone(),
        item_image_id: 0,
        reason: "Private".into(),
    };
    let (withheld, published) = tokio::join!(app.client.call(rpc::Withhold, withhold), async {
        withholding.reached().await;
        let (other, request) = (
            app.client_of(&replica),
            pb::PublishItemImageEditsRequest {
                item_image_id: page.image,
                expected_revision: 1,
            },
        );
        let both_wait = async {
            app.until_count(
                "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
                2,
            )
            .await;
            withholding.resume().await;
        };
        tokio::join!(other.call(rpc::PublishItemImageEdits, request), both_wait).0
    });

    withheld.unwrap();
    assert_eq!(
        (code(published), app.count("publications").await),
        (Code::FailedPrecondition, 0)
    );
}

#[tokio::test]
async fn the_public_keeps_the_published_image_until_the_next_publication() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, stranger) = (app.page_with(&["one"]).await, app.stranger());
    let text = app.publish(page.image).await;
    let manifest = app.item(&page.item).await.manifest_url;
    let before = (app.public(&manifest).await, fetch(&stranger, &text).await);
    let replace = async |expected_revision, width| {
        let (filename, image_data) = ("unredacted.png".into(), blank(width, 800, "png"));
        let request = pb::ReplacePageImageRequest {
            item_image_id: page.image,
            expected_revision,
            filename,
            image_data,
            ..Default::default()
        };
        app.client
            .call(rpc::ReplacePageImage, request)
            .await
            .unwrap()
            .image
            .unwrap()
    };

    for new in [replace(1, 1800).await, replace(2, 1900).await] {
        for url in [&new.image_url, &new.display_url, &new.thumbnail_url] {
            assert_ne!(status(&stranger, url).await, 200, "{url}");
        }
    }
    app.assert_consistent().await;
    assert_eq!(
        (app.public(&manifest).await, fetch(&stranger, &text).await),
        before
    );
    assert_eq!(status(&stranger, &page.image_url).await, 200);

    app.publish(page.image).await;
    let new = app.image(&page).await.image_url;
    assert_eq!(status(&stranger, &new).await, 200);
    assert!(
        header(
            &stranger.get(&page.image_url).send().await.unwrap(),
            "location"
        )
        .ends_with(&new)
    );
    app.empty_trash().await;
    app.assert_consistent().await;
    assert_eq!(app.count("uploads").await, 1);

    replace(3, 2000).await;
    app.delete(&page.item).await;
    app.assert_consistent().await;
    assert_eq!(app.count("uploads").await, 0);
}

#[tokio::test]
async fn a_batch_that_has_ended_gives_back_the_places_that_it_did_not_fill() {
    let app = TestApp::with(NO_JOBS).await;
    let (page, image) = (app.page_with(&["one"]).await, blank(9, 9, "png"));
    let start = async |id: &str, files| {
        let request = pb::StartUploadBatchRequest {
            item_id: page.item.clone(),
            ..declaration(id, &vec![("1.png", &image); files])
        };
        app.client.call(rpc::StartUploadBatch, request).await
    };
    for id in ["a", "b", "c", "d"] {
        start(id, 1000).await.unwrap();
    }
    assert_eq!(code(start("too-many", 1000).await), Code::ResourceExhausted);
    for id in ["a", "b", "c"] {
        app.client
            .call(
                rpc::CancelUploadBatch,
                pb::CancelUploadBatchRequest {
                    batch_id: id.into(),
                },
            )
            .await
            .unwrap();
    }
    start("e", 1000).await.unwrap();
    for id in ["d", "e"] {
        app.client
            .call(
                rpc::CloseUploadBatch,
                pb::CloseUploadBatchRequest {
                    batch_id: id.into(),
                },
            )
            .await
            .unwrap();
    }

    start("f", 1).await.unwrap();
    assert_eq!(
        app.client
            .call(rpc::UploadItemImage, file("f", 1, &image))
            .await
            .unwrap()
            .image
            .unwrap()
            .sequence,
        2
    );
}

#[tokio::test]
async fn a_page_that_was_removed_can_be_brought_in_again_by_the_same_request() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(900, 400, "png");
    let item = Uploaded::item(&app.client, 0, &[("stays.png", &image, "")])
        .await
        .unwrap()
        .remove(0)
        .item;
    let batch = pb::StartUploadBatchRequest {
        item_id: item.clone(),
        ..declaration("b", &[("1.png", &image)])
    };
    app.client.call(rpc::StartUploadBatch, batch).await.unwrap();
    let bring_in = async |way| match way {
        "with its text" => {
            let request = pb::ProcessHocrRequest {
                hocr: hocr(&["one"]),
                image_data: image.clone(),
                idempotency_key: "k".into(),
                ..Default::default()
            };
            app.client
                .call(rpc::ProcessHocr, request)
                .await
                .unwrap()
                .item_image_id
        }
        "inserted" => {
            let (item_id, filename, idempotency_key) = (item.clone(), "1.png".into(), "k".into());
            let request = pb::InsertPageRequest {
                item_id,
                filename,
                image_data: image.clone(),
                idempotency_key,
                ..Default::default()
            };
            app.client
                .call(rpc::InsertPage, request)
                .await
                .unwrap()
                .image
                .unwrap()
                .id
        }
        "in a batch" => {
            app.client
                .call(rpc::UploadItemImage, file("b", 1, &image))
                .await
                .unwrap()
                .image
                .unwrap()
                .id
        }
        _ => {
            let item = app.send_document("k", "", image.clone()).await.unwrap();
            app.until_count("documents WHERE pages_done = 0", 0).await;
            app.item(&item).await.images[0].id
        }
    };

    for way in ["with its text", "inserted", "in a batch", "as a document"] {
        let first = bring_in(way).await;
        app.client
            .call(
                rpc::RemovePage,
                pb::RemovePageRequest {
                    item_image_id: first,
                    expected_revision: 1,
                },
            )
            .await
            .unwrap();
        let second = bring_in(way).await;
        assert!(second != first && bring_in(way).await == second, "{way}");
    }
    app.assert_consistent().await;
}

#[tokio::test]
async fn the_second_of_two_people_who_describe_an_item_is_told() {
    let app = TestApp::with(NO_JOBS).await;
    let item_id = app.page_with(&["one"]).await.item;
    let expected_version = app.item(&item_id).await.description_version;
    let describe = |title: &str| {
        let request = pb::DescribeItemRequest {
            item_id: item_id.clone(),
            title: Some(title.into()),
            expected_version,
            ..Default::default()
        };
        app.client.call(rpc::DescribeItem, request)
    };

    assert!(describe("First").await.unwrap().changed);
    assert!(
        !describe("First").await.unwrap().changed,
        "a repeat is no conflict"
    );
    assert_eq!(code(describe("Second").await), Code::Aborted);
    let rename = pb::RenameItemRequest {
        item_id: item_id.clone(),
        name: "Third".into(),
        expected_version,
    };
    assert_eq!(
        code(app.client.call(rpc::RenameItem, rename).await),
        Code::Aborted
    );
    assert_eq!(app.item(&item_id).await.name, "First");
}

#[tokio::test]
async fn a_bulk_reprocess_that_is_sent_again_reads_no_page_twice() {
    let deployment = Deployment::start(1, &[]).await;
    let (app, page) = (&deployment.app, deployment.app.page_with(&["one"]).await);
    let request = pb::ReprocessPagesRequest {
        idempotency_key: "k".into(),
        ..deployment.reprocessing(true)
    };
    let first = app
        .client
        .call(rpc::ReprocessPages, request.clone())
        .await
        .unwrap();
    app.until_idle().await;
    app.correct(page.image, "a line", "corrected since").await;

    assert_eq!(
        app.client
            .call(rpc::ReprocessPages, request.clone())
            .await
            .unwrap(),
        first
    );
    assert_eq!((first.queued, app.count("jobs").await), (1, 1));
    let other = pb::ReprocessPagesRequest {
        include_edited: false,
        ..request
    };
    assert_eq!(
        code(app.client.call(rpc::ReprocessPages, other).await),
        Code::AlreadyExists
    );
}
