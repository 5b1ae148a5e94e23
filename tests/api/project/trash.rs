use rand::{SeedableRng, rngs::StdRng, seq::SliceRandom};
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{NO_JOBS, TestApp, Uploaded, code, fixtures::blank, status, stdout};

impl TestApp {
    async fn trash(&self) -> Vec<pb::TrashEntry> {
        self.client
            .call(rpc::ListTrash, Default::default())
            .await
            .unwrap()
            .entries
    }

    async fn restore_newest(&self) {
        stdout(&mut self.scribe(&["trash", "restore", &self.trash().await[0].id.to_string()]))
            .await;
    }

    async fn remove(&self, page: &Uploaded) {
        let request = pb::RemovePageRequest {
            item_image_id: page.image,
            expected_revision: self.image(page).await.revision,
        };
        self.client.call(rpc::RemovePage, request).await.unwrap();
    }

    async fn trash_item(&self, item: &str) {
        self.client
            .call(
                rpc::TrashItem,
                pb::TrashItemRequest {
                    item_id: item.into(),
                },
            )
            .await
            .unwrap();
    }

    async fn hits(&self, query: &str) -> String {
        let output = self.scribe(&["search", query]).output().await.unwrap();
        String::from_utf8(output.stdout).unwrap()
    }
}

#[tokio::test]
async fn an_item_in_the_trash_is_nowhere_counts_in_the_quota_and_comes_back_whole() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("Papers", &["ferry", "harbour"]).await;
    let (first, stranger) = (&pages[0], app.stranger());
    let public = app.publish(first.image).await;
    app.correct(first.image, "ferry", "barge").await;
    let (before, usage) = (app.item(&first.item).await, app.usage().await.used);
    let addresses = [&public, &first.image_url, &before.manifest_url]
        .map(|url| url.trim_start_matches(app.url()));
    let statuses =
        async || futures::future::join_all(addresses.map(|url| status(&stranger, url))).await;

    app.trash_item(&first.item).await;

    assert!(!statuses().await.contains(&200));
    assert_ne!(status(&app.client, &first.image_url).await, 200);
    assert_eq!(
        app.client
            .call(rpc::ListItems, Default::default())
            .await
            .unwrap()
            .items,
        []
    );
    let page = pb::GetAnnotationPageRequest {
        item_image_id: first.image,
    };
    assert_eq!(
        code(app.client.call(rpc::GetAnnotationPage, page).await),
        Code::NotFound
    );
    assert!(!app.hits("barge").await.contains("barge"));
    assert_eq!(app.usage().await.used, usage);
    assert!(app.trash().await[0].published);
    app.assert_consistent().await;

    app.restore_newest().await;

    assert_eq!(app.item(&first.item).await.images, before.images);
    assert_eq!(statuses().await, [200; 3]);
    assert!(app.hits("barge").await.contains("barge"));
    app.correct(first.image, "barge", "boat").await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_removed_page_returns_to_its_place_and_is_public_only_while_its_item_is() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["one", "two", "three"]).await;
    let order = async || {
        Vec::from_iter(
            app.item(&pages[0].item)
                .await
                .images
                .iter()
                .map(|image| (image.sequence, image.id)),
        )
    };
    let (before, public) = (order().await, app.publish(pages[1].image).await);
    app.publish(pages[2].image).await;
    app.remove(&pages[1]).await;
    app.remove(&pages[0]).await;
    app.trash_item(&pages[0].item).await;
    assert_eq!(app.trash().await.len(), 1);
    app.assert_consistent().await;

    app.restore_newest().await;
    assert_eq!(order().await, [(1, pages[2].image)]);
    app.restore_newest().await;
    app.restore_newest().await;

    assert_eq!(order().await, before);
    assert_eq!(status(&app.stranger(), &public).await, 200);
    app.remove(&pages[1]).await;
    assert!(app.trash().await[0].published);
    app.unpublish(pages[2].image).await;
    assert!(!app.trash().await[0].published);
    app.restore_newest().await;
    assert_eq!(status(&app.stranger(), &public).await, 404);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_replaced_image_comes_back_with_its_turn_and_all_is_freed_in_the_end() {
    let mut app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["one", "two", "three"]).await;
    let replace = async |page: &Uploaded, width, quarter_turns| {
        let request = pb::ReplacePageImageRequest {
            item_image_id: page.image,
            expected_revision: app.image(page).await.revision,
            filename: format!("{width}.png"),
            image_data: blank(width, 900, "png"),
            quarter_turns: Some(quarter_turns),
            ..Default::default()
        };
        app.client
            .call(rpc::ReplacePageImage, request)
            .await
            .unwrap()
            .image
            .unwrap()
    };
    let turned = replace(&pages[0], 400, 1).await;
    replace(&pages[0], 2000, 0).await;

    app.restore_newest().await;

    let [then, now] = [turned, app.image(&pages[0]).await].map(|it| {
        (
            it.image_url,
            it.width,
            it.height,
            it.quarter_turns,
            it.filename,
        )
    });
    assert_eq!(now, then);
    assert_eq!(
        Vec::from_iter(app.trash().await.into_iter().map(|entry| entry.name)),
        ["2000.png", "1.png"]
    );

    // Each kind by itself, and inside the others.
    replace(&pages[1], 2100, 0).await;
    app.remove(&pages[1]).await;
    app.empty_trash().await;
    app.assert_consistent().await;
    assert_eq!(
        [app.count("trash").await, app.count("uploads").await],
        [0, 2]
    );
    replace(&pages[2], 2200, 0).await;
    app.remove(&pages[2]).await;
    app.trash_item(&pages[0].item).await;
    let young = app.page_with(&["four"]).await;
    app.sql("UPDATE trash SET created_at = now() - interval '31 days'")
        .await;
    app.trash_item(&young.item).await;
    app.restart(&[("retention.interval", "50ms")]).await;
    app.until_count("trash", 1).await;
    app.assert_consistent().await;
    assert_eq!(app.count("uploads").await, 1);
    app.empty_trash().await;
    app.assert_consistent().await;
    assert_eq!(
        app.usage().await.used.unwrap(),
        pb::ResourceAmounts::default()
    );
}

#[tokio::test]
async fn a_document_goes_on_being_split_once_it_is_restored_and_its_cancelled_jobs_stay_so() {
    let app = TestApp::with(NO_JOBS).await;
    app.sql("CREATE FUNCTION later() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.run_at = 'infinity'; RETURN NEW; END $$;
             CREATE TRIGGER later BEFORE INSERT ON intents FOR EACH ROW WHEN (NEW.kind = 'split_document') EXECUTE FUNCTION later()").await;
    let item = app
        .send_document("k", "", blank(900, 400, "png"))
        .await
        .unwrap();
    app.client
        .call(
            rpc::CancelJobs,
            pb::CancelJobsRequest {
                selection: super::all(),
            },
        )
        .await
        .unwrap();
    app.trash_item(&item).await;
    app.sql("DROP TRIGGER later ON intents").await;
    app.assert_consistent().await;

    app.restore_newest().await;

    app.until_count("jobs WHERE status = 'canceled'", 1).await;
    assert_eq!(app.item(&item).await.images.len(), 1);
    app.assert_consistent().await;
}

#[tokio::test]
async fn pages_return_to_their_places_in_whatever_order_they_went_and_come() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("", &["a", "b", "c", "d", "e"]).await;
    let mut random = StdRng::seed_from_u64(1);
    for round in 0..12 {
        let mut some = Vec::from_iter(&pages);
        some.shuffle(&mut random);
        for page in &some[..3] {
            app.remove(page).await;
        }
        let mut entries = app.trash().await;
        entries.shuffle(&mut random);
        for entry in entries {
            app.client
                .call(
                    rpc::RestoreFromTrash,
                    pb::RestoreFromTrashRequest { entry_id: entry.id },
                )
                .await
                .unwrap();
        }

        let images = app.item(&pages[0].item).await.images;
        assert!(
            images
                .iter()
                .map(|image| image.id)
                .eq(pages.iter().map(|page| page.image)),
            "round {round}"
        );
    }
}

#[tokio::test]
async fn a_scan_that_is_withheld_in_the_trash_does_not_come_back_by_another_ingest() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("", &["one"]).await.remove(0);
    stdout(&mut app.scribe(&["withhold", &page.item, "--reason", "Taken down"])).await;
    app.trash_item(&page.item).await;
    let (scan, text) = (
        blank(900, 400, "png"),
        crate::harness::fixtures::hocr(&["one"]),
    );
    let again = async || Uploaded::item(&app.client, 0, &[("1.png", &scan, &text)]).await;

    assert_eq!(code(again().await), Code::FailedPrecondition);

    app.empty_trash().await;
    again().await.unwrap();
}
