//! Text that comes from files.

use scribe_domain::Role;
use scribe_proto::{
    Code, ConnectError, rpc,
    v1::{self as pb, PageState, TextOrigin},
};
use serde_json::Value;

use crate::{
    harness::{
        NO_JOBS, TestApp, Uploaded, annotations, code,
        fixtures::{blank, hocr, page_xml},
    },
    models::vendor::Deployment,
};

impl TestApp {
    async fn lines(&self, page: &Uploaded, property: &str) -> Vec<Value> {
        annotations(&self.page(page.image).await.annotation_page_json, "line")
            .iter()
            .map(|line| line[property].clone())
            .collect()
    }

    async fn update(
        &self,
        page: &Uploaded,
        ocr: String,
        replace_edits: bool,
    ) -> Result<bool, ConnectError> {
        let expected_revision = self.page(page.image).await.revision;
        let request = pb::UpdatePageTextRequest {
            item_image_id: page.image,
            expected_revision,
            ocr: ocr.into(),
            replace_edits,
            dry_run: false,
        };
        Ok(self
            .client
            .call(rpc::UpdatePageText, request)
            .await?
            .changed)
    }
}

#[tokio::test]
async fn what_a_file_says_of_its_text_decides_whether_bulk_work_replaces_it() {
    let deployment = Deployment::start(1, &[]).await;
    let app = &deployment.app;
    let kinds = [
        (
            "NEW",
            PageState::MachineDraft,
            TextOrigin::ImportedDraft,
            "import",
            "a line",
        ),
        (
            "IN_PROGRESS",
            PageState::InProgress,
            TextOrigin::ImportedWork,
            "person",
            "theirs",
        ),
        (
            "DONE",
            PageState::NeedsReview,
            TextOrigin::ImportedWork,
            "person",
            "theirs",
        ),
        (
            "FINAL",
            PageState::Approved,
            TextOrigin::ImportedWork,
            "person",
            "theirs",
        ),
        (
            "GT",
            PageState::Approved,
            TextOrigin::ImportedWork,
            "person",
            "theirs",
        ),
        (
            "",
            PageState::MachineDraft,
            TextOrigin::ImportedUnknown,
            "import",
            "theirs",
        ),
    ];
    let mut pages = Vec::new();
    for (status, state, origin, writer, _) in kinds {
        let page = app.page_from(&page_xml(status, &["theirs"])).await;
        let image = app.image(&page).await;
        assert_eq!(
            (
                image.state(),
                image.text_origin(),
                app.lines(&page, "writtenBy").await
            ),
            (state, origin, vec![writer.into()])
        );
        pages.push(page);
    }

    let done = deployment.reprocess(false).await;
    app.until_idle().await;
    assert_eq!(
        [done.queued, done.skipped_edited, done.skipped_imported],
        [1, 4, 1]
    );
    for (page, (status, .., text)) in pages.iter().zip(kinds) {
        assert_eq!(app.text(page.image).await, text, "{status}");
    }

    let unknown = &pages[5];
    assert_eq!(deployment.reprocess(true).await.skipped_imported, 1);
    app.finished(deployment.transcribe(unknown).await.unwrap())
        .await;
    assert_eq!(
        (
            &*app.text(unknown.image).await,
            app.image(unknown).await.text_origin()
        ),
        ("a line", TextOrigin::Scribe)
    );
}

#[tokio::test]
async fn a_file_approves_its_page_only_for_someone_who_may_approve() {
    let app = TestApp::with(NO_JOBS).await;
    let (image, ocr) = (blank(900, 400, "png"), page_xml("FINAL", &["theirs"]));
    for client in [
        app.member(Role::Create).await.client,
        app.key_with(Role::Admin, &["items:*"]).await,
    ] {
        let page = Uploaded::item(&client, 0, &[("1.png", &image, &ocr)])
            .await
            .unwrap()
            .remove(0);
        assert_eq!(app.image(&page).await.state(), PageState::NeedsReview);
    }
}

#[tokio::test]
async fn a_changed_file_becomes_a_revision_with_the_same_ids_unless_someone_has_worked_on_the_page()
{
    let app = TestApp::with(NO_JOBS).await;
    let page = app
        .page_from(&page_xml("IN_PROGRESS", &["one", "too"]))
        .await;
    let ids = app.lines(&page, "id").await;

    assert!(
        !app.update(&page, page_xml("IN_PROGRESS", &["one", "too"]), false)
            .await
            .unwrap()
    );
    assert_eq!(
        code(app.update(&page, hocr(&["an engine's"]), false).await),
        Code::FailedPrecondition
    );
    assert!(
        app.update(&page, page_xml("FINAL", &["one", "two", "three"]), false)
            .await
            .unwrap()
    );
    assert_eq!(
        (&*app.text(page.image).await, app.image(&page).await.state()),
        ("one\ntwo\nthree", PageState::Approved)
    );
    assert_eq!(app.lines(&page, "id").await[..2], ids);

    app.correct(page.image, "three", "mine").await;
    assert_eq!(
        code(app.update(&page, page_xml("FINAL", &["1"]), false).await),
        Code::FailedPrecondition
    );
    assert_eq!(
        code(app.update(&page, "<PcGts".into(), true).await),
        Code::InvalidArgument
    );
    assert_eq!(app.text(page.image).await, "one\ntwo\nmine");
    assert!(
        app.update(&page, page_xml("DONE", &["1"]), true)
            .await
            .unwrap()
    );
    assert_eq!(
        (&*app.text(page.image).await, app.image(&page).await.state()),
        ("1", PageState::NeedsReview)
    );
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_turned_page_takes_a_file_of_its_image_and_its_own_export_alike() {
    let app = TestApp::with(NO_JOBS).await;
    for quarter_turns in [1, 2] {
        let page = app.page_from(&page_xml("NEW", &["one"])).await;
        let turn = pb::TurnPageRequest {
            item_image_id: page.image,
            expected_revision: 1,
            quarter_turns,
            ..Default::default()
        };
        app.client.call(rpc::TurnPage, turn).await.unwrap();
        let format = pb::AnnotationExportFormat::PageXml.into();
        let export = pb::ExportAnnotationPageRequest {
            item_image_id: page.image,
            expected_revision: 2,
            format,
            reading_text: false,
        };
        let export = app
            .client
            .call(rpc::ExportAnnotationPage, export)
            .await
            .unwrap()
            .content;
        let places = app.lines(&page, "target").await;

        for file in [
            page_xml("NEW", &["two"]),
            str::from_utf8(&export).unwrap().replace(">one<", ">three<"),
        ] {
            assert!(app.update(&page, file, false).await.unwrap());
            assert_eq!(app.lines(&page, "target").await, places, "{quarter_turns}");
        }
    }
}
