use pb::PageState::{Approved, InProgress, MachineDraft};
use scribe_proto::{Code, rpc, v1 as pb};

use crate::harness::{NO_JOBS, TestApp, Uploaded, code};

impl TestApp {
    async fn matches(&self, collection: &str, find: &str) -> Vec<pb::MatchedPage> {
        let request = pb::PreviewReplacementRequest {
            selection: Some(pb::Selection {
                collection: collection.into(),
                ..Default::default()
            }),
            find: find.into(),
            inside_words: find.len() < 3,
            ..Default::default()
        };
        let found = self.client.call(rpc::PreviewReplacement, request);
        found.await.unwrap().pages
    }

    async fn undo(&self, done: &pb::ReplaceTextRequest) -> pb::UndoReplacementResponse {
        let replacement_id = done.replacement_id.clone();
        let request = pb::UndoReplacementRequest { replacement_id };
        let undone = self.client.call(rpc::UndoReplacement, request);
        undone.await.unwrap()
    }

    async fn standing(&self, pages: &[Uploaded]) -> Vec<(String, pb::PageState)> {
        let mut all = Vec::new();
        for page in pages {
            all.push((self.text(page.image).await, self.image(page).await.state()));
        }
        all
    }
}

fn replacing(pages: Vec<pb::MatchedPage>, find: &str, new: &str) -> pb::ReplaceTextRequest {
    let chosen = |page: pb::MatchedPage| pb::ChosenPage {
        item_image_id: page.image.unwrap().id,
        lines: page.lines,
        reopen: page.reopens,
    };
    pb::ReplaceTextRequest {
        replacement_id: uuid::Uuid::new_v4().to_string(),
        find: find.into(),
        replace_with: new.into(),
        pages: pages.into_iter().map(chosen).collect(),
    }
}

#[tokio::test]
async fn only_ticked_matches_are_replaced_once_and_only_as_they_were_previewed() {
    let app = TestApp::with(NO_JOBS).await;
    let texts = [
        "𐐷 Smyth and Smyth",
        "Smyth two",
        "Smyth three",
        "Smyth four",
        "Smythe",
    ];
    let pages = app.letter("Box/1", &texts).await;
    let elsewhere = app.letter("Other", &["Smyth"]).await;
    app.mark(&pages[1], Approved).await;

    let mut found = app.matches("Box", "Smyth").await;
    let first = found[0].lines[0].matches.remove(0);
    assert_eq!(
        [first.start, first.end, first.x, first.width],
        [2, 7, 150, 100]
    );
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| it.reopens)),
        [false, true, false, false]
    );
    assert_eq!(app.matches("Box", "yt").await.len(), 5);
    app.correct(pages[2].image, "Smyth three", "Smyth 3").await;
    app.mark(&pages[3], Approved).await;
    let request = replacing(found, "Smyth", "Smith");

    for _ in 0..2 {
        let done = app.client.call(rpc::ReplaceText, request.clone());
        let wanted = pb::ReplaceTextResponse {
            replaced: 2,
            pages: 2,
            reopened_image_ids: vec![pages[1].image],
            skipped: 2,
            skipped_image_ids: vec![pages[2].image, pages[3].image],
        };
        assert_eq!(done.await.unwrap(), wanted);
    }

    let wanted = [
        ("𐐷 Smyth and Smith", InProgress),
        ("Smith two", InProgress),
        ("Smyth 3", InProgress),
        ("Smyth four", Approved),
        ("Smythe", MachineDraft),
    ];
    assert_eq!(
        app.standing(&pages).await,
        wanted.map(|(a, b)| (a.into(), b))
    );
    assert_eq!(app.page(pages[0].image).await.revision, 2);
    assert_eq!(app.text(elsewhere[0].image).await, "Smyth");
    app.assert_consistent().await;
}

#[tokio::test]
async fn an_undo_restores_text_and_approval_and_spares_later_work() {
    let app = TestApp::with(NO_JOBS).await;
    let texts = ["tbe one", "tbe two", "tbe three", "tbe four", "tbe five"];
    let pages = app.letter("Box", &texts).await;
    app.mark(&pages[1], Approved).await;
    let request = replacing(app.matches("Box", "tbe").await, "tbe", "the");
    let replace = || app.client.call(rpc::ReplaceText, request.clone());
    replace().await.unwrap();
    app.correct(pages[2].image, "the three", "the 3").await;
    app.correct(pages[3].image, "the four", "these four").await;
    app.mark(&pages[4], Approved).await;

    let undone = app.undo(&request).await;

    assert_eq!([undone.restored, undone.pages, undone.kept], [3, 3, 2]);
    let again = app.undo(&request).await;
    assert_eq!([again.restored, again.pages, again.kept], [0, 0, 2]);
    replace().await.unwrap();
    let wanted = [
        ("tbe one", MachineDraft),
        ("tbe two", Approved),
        ("tbe 3", InProgress),
        ("these four", InProgress),
        ("the five", Approved),
    ];
    assert_eq!(
        app.standing(&pages).await,
        wanted.map(|(a, b)| (a.into(), b))
    );
    let list = || app.client.call(rpc::ListReplacements, Default::default());
    let listed = list().await.unwrap().replacements.remove(0);
    assert_eq!(
        (&*listed.find, listed.pages, listed.undone),
        ("tbe", 5, true)
    );

    let item_id = pages[0].item.clone();
    let trash = app
        .client
        .call(rpc::TrashItem, pb::TrashItemRequest { item_id });
    trash.await.unwrap();
    assert_eq!(list().await.unwrap().replacements, []);
    app.empty_trash().await;
    assert_eq!(app.count("replaced_pages").await, 0);
    app.assert_consistent().await;
}

#[tokio::test]
async fn a_match_that_is_not_what_was_looked_for_and_a_line_break_are_refused() {
    let app = TestApp::with(NO_JOBS).await;
    let pages = app.letter("Box", &["𐐷 Smyth ten"]).await;
    let found = app.matches("Box", "Smyth").await;
    let mut shifted = replacing(found.clone(), "Smyth", "Smith");
    let place = &mut shifted.pages[0].lines[0].matches[0];
    (place.start, place.end) = (3, 8);

    for request in [shifted, replacing(found, "Smyth", "a\nb")] {
        let answer = app.client.call(rpc::ReplaceText, request).await;
        assert_eq!(code(answer), Code::InvalidArgument);
    }
    assert_eq!(app.page(pages[0].image).await.revision, 1);
}

#[tokio::test]
async fn a_name_that_is_only_in_a_comment_is_found_on_a_published_page() {
    let app = TestApp::with(NO_JOBS).await;
    let item_image_id = app.letter("Box", &["one two"]).await[0].image;
    let page = app.page(item_image_id).await;
    let line = r#""textGranularity":"line""#;
    let comment = r#"{"type":"comment","start":0,"end":3,"properties":{"comment":"Smyth"}}"#;
    let marked = format!(r#"{line},"marks":[{comment}]"#);
    let save = pb::SaveAnnotationPageRequest {
        item_image_id,
        annotation_page_json: page.annotation_page_json.replace(line, &marked),
        expected_revision: page.revision,
    };
    let saved = app.client.call(rpc::SaveAnnotationPage, save);
    saved.await.unwrap();

    app.publish(item_image_id).await;
    app.until_count("publications WHERE lines IS NOT NULL", 1)
        .await;
    app.until_count("pages WHERE indexed", 1).await;

    assert_eq!(app.matches("Box", "Smyth").await.len(), 1);
}

#[tokio::test]
async fn a_line_that_was_saved_with_a_nul_keeps_its_words_apart_and_can_be_replaced_in() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.letter("Box", &["Ann Smith"]).await[0].image;
    app.correct(page, "Ann Smith", "Ann\0Smyth").await;
    assert_eq!(app.text(page).await, "Ann Smyth");

    let request = replacing(app.matches("Box", "Smyth").await, "Smyth", "Smith");
    app.client.call(rpc::ReplaceText, request).await.unwrap();

    assert_eq!(app.text(page).await, "Ann Smith");
    app.assert_consistent().await;
}
