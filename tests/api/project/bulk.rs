use futures::TryStreamExt;
use scribe_proto::{rpc, v1 as pb};

use super::{all, texts};
use crate::harness::{
    NO_JOBS, TestApp, Uploaded,
    fixtures::{blank, hocr, scan},
};

async fn jobs(app: &TestApp) -> pb::GetJobSummaryResponse {
    app.client
        .call(
            rpc::GetJobSummary,
            pb::GetJobSummaryRequest { selection: all() },
        )
        .await
        .unwrap()
}

/// Pages whose scans read "The ferry left", and whose text says otherwise.
async fn misread(app: &TestApp) -> Vec<Uploaded> {
    let (image, ocr) = (scan("The ferry left"), hocr(&["The fairy left"]));
    Uploaded::item(
        &app.client,
        0,
        &[("1.png", &image, &ocr), ("2.png", &image, &ocr)],
    )
    .await
    .unwrap()
}

#[tokio::test]
async fn the_jobs_of_a_selection_are_cancelled_and_retried_and_no_others() {
    let app = TestApp::with(NO_JOBS).await;
    let image = blank(30, 40, "png");
    let pages = Uploaded::item(
        &app.client,
        0,
        &[("1.png", &image, ""), ("2.png", &image, "")],
    )
    .await
    .unwrap();
    app.upload("other.png", &image).await;
    let selection = Some(pb::Selection {
        item_id: pages[0].item.clone(),
        ..Default::default()
    });

    let canceled = app
        .client
        .call(rpc::CancelJobs, pb::CancelJobsRequest { selection })
        .await
        .unwrap()
        .canceled;

    let summary = jobs(&app).await;
    assert_eq!([canceled, summary.canceled, summary.pending], [2, 2, 1]);
    assert_eq!(app.usage().await.used.unwrap().active_jobs, 1);
    let retry = pb::RetryJobsRequest {
        selection: all(),
        ..Default::default()
    };
    assert_eq!(
        app.client.call(rpc::RetryJobs, retry).await.unwrap().queued,
        2
    );
    assert_eq!(jobs(&app).await.pending, 3);
    app.assert_consistent().await;
}

#[tokio::test]
async fn reprocessing_spares_edited_pages_unless_told_otherwise() {
    let app = TestApp::start().await;
    let pages = misread(&app).await;
    app.correct(pages[1].image, "The fairy left", "A person wrote this")
        .await;
    let reprocess = async |include_edited| {
        let request = pb::ReprocessPagesRequest {
            selection: all(),
            include_edited,
            ..Default::default()
        };
        let answer = app.client.call(rpc::ReprocessPages, request).await.unwrap();
        app.until_count("jobs WHERE status IN ('pending', 'running')", 0)
            .await;
        (answer.queued, answer.skipped_edited)
    };

    assert_eq!(reprocess(false).await, (1, 1));
    assert_eq!(
        [
            app.text(pages[0].image).await,
            app.text(pages[1].image).await
        ],
        ["The ferry left", "A person wrote this"]
    );
    assert_eq!(reprocess(true).await, (2, 0));
    assert_eq!(app.text(pages[1].image).await, "The ferry left");
}

#[tokio::test]
async fn a_save_after_a_bulk_reprocess_was_queued_is_kept() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = misread(&app).await;
    app.client
        .call(
            rpc::ReprocessPages,
            pb::ReprocessPagesRequest {
                selection: all(),
                ..Default::default()
            },
        )
        .await
        .unwrap();
    app.correct(pages[1].image, "The fairy left", "A person wrote this")
        .await;

    let _reader = app
        .replica(&[("jobs.concurrency", "2"), ("worker.embedded", "true")])
        .await;

    app.until_count("jobs WHERE status IN ('pending', 'running')", 0)
        .await;
    assert_eq!(
        [
            app.text(pages[0].image).await,
            app.text(pages[1].image).await
        ],
        ["The ferry left", "A person wrote this"]
    );
}

#[tokio::test]
async fn contexts_are_scored_on_the_ground_truth_and_no_page_changes() {
    let app = TestApp::start().await;
    let page = misread(&app).await.remove(0);
    let mark = pb::MarkGroundTruthRequest {
        item_image_id: page.image,
        expected_revision: 1,
        marked: true,
    };
    app.client.call(rpc::MarkGroundTruth, mark).await.unwrap();
    let context = app
        .client
        .call(rpc::ResolveContext, Default::default())
        .await
        .unwrap()
        .context
        .unwrap();

    let request = pb::CompareContextsRequest {
        selection: all(),
        contexts: vec![pb::ComparedContext {
            context_id: context.id,
        }],
        sample: 0,
    };
    let messages: Vec<_> = app
        .client
        .stream(rpc::CompareContexts, request)
        .await
        .unwrap()
        .try_collect()
        .await
        .unwrap();

    let (last, score) = (
        messages.last().unwrap(),
        &messages.last().unwrap().scores[0],
    );
    assert_eq!(
        (
            last.pages_done,
            score.character_errors,
            score.characters,
            score.word_errors
        ),
        (1, 2, 14, 1)
    );
    assert_eq!(
        (app.page(page.image).await.revision, app.count("jobs").await),
        (1, 0)
    );
}

#[tokio::test]
async fn an_export_of_what_changed_lists_each_file_for_the_repository() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("Box 1", &["one", "two"]).await;
    let (everything, as_of) = app.package(Default::default()).await;
    assert_eq!(texts(&everything), ["one", "two"]);
    app.correct(pages[1].image, "two", "Two").await;

    let (files, _) = app
        .package(pb::PrepareBulkExportRequest {
            changed_since: as_of,
            ..Default::default()
        })
        .await;

    assert_eq!(files["pages/Box 1/one/2.txt"].trim(), "Two");
    let [heading, row] = files["pages.csv"].lines().collect::<Vec<_>>()[..] else {
        panic!("{files:?}")
    };
    assert!(
        heading.contains("file,canvas,image_url,external_reference,revision,"),
        "{heading}"
    );
    let (canvas, image) = (
        app.page(pages[1].image).await.canvas_uri,
        format!("{}{}", app.url(), pages[1].image_url),
    );
    assert!(
        row.starts_with(&format!("pages/Box 1/one/2.txt,{canvas},{image},,2,")),
        "{row}"
    );
}

#[tokio::test]
async fn a_retry_does_not_bring_back_a_cancelled_reprocess_of_edited_pages() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = misread(&app).await;
    app.correct(pages[1].image, "The fairy left", "A person wrote this")
        .await;
    let mistake = pb::ReprocessPagesRequest {
        selection: all(),
        include_edited: true,
        ..Default::default()
    };
    app.client.call(rpc::ReprocessPages, mistake).await.unwrap();
    app.client
        .call(rpc::CancelJobs, pb::CancelJobsRequest { selection: all() })
        .await
        .unwrap();

    let retry = pb::RetryJobsRequest {
        selection: all(),
        ..Default::default()
    };
    let retried = app.client.call(rpc::RetryJobs, retry).await.unwrap();

    assert_eq!((retried.queued, retried.skipped_edited), (1, 1));
}

#[tokio::test]
async fn a_new_place_label_or_description_counts_as_a_change() {
    let app = TestApp::with(NO_JOBS).await;
    let (pages, other) = (
        app.letter("", &["1", "2", "3", "4"]).await,
        app.letter("", &["5"]).await.remove(0),
    );
    let (_, changed_since) = app.package(Default::default()).await;
    let swap = pb::MovePageRequest {
        item_image_id: pages[1].image,
        before_image_id: pages[0].image,
    };
    app.client.call(rpc::MovePage, swap).await.unwrap();
    let label = pb::RelabelPageRequest {
        item_image_id: pages[3].image,
        label: "Back".into(),
    };
    app.client.call(rpc::RelabelPage, label).await.unwrap();
    app.apply(format!("id,external reference\n{},node 7\n", other.item))
        .await
        .unwrap();

    let (files, _) = app
        .package(pb::PrepareBulkExportRequest {
            changed_since,
            ..Default::default()
        })
        .await;

    assert_eq!(texts(&files), ["1", "2", "4", "5"]);
}
