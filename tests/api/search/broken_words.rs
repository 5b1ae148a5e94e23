//! Words that are broken over lines and pages.

use scribe_proto::{rpc, v1 as pb};
use serde_json::Value;

use super::{ask, search};
use crate::harness::{
    NO_JOBS, TestApp, Uploaded, fetch,
    fixtures::{blank, hocr},
};

async fn item(app: &TestApp, texts: &[String]) -> Vec<Uploaded> {
    let image = blank(900, 400, "png");
    let files: Vec<_> = texts
        .iter()
        .map(|ocr| ("page.png", &image, ocr.as_str()))
        .collect();
    Uploaded::item(&app.client, 0, &files).await.unwrap()
}

async fn public_hits(app: &TestApp, page: &Uploaded, word: &str) -> Value {
    let path = format!("/presentation/v3/item-{}/search/2?q={word}", page.item);
    let answer: Value = fetch(&app.stranger(), &path).await.parse().unwrap();
    answer["partOf"]["total"].clone()
}

/// Each block has a type and lines, and each line the attributes of its one `String`.
fn alto(blocks: &[(&str, &[&str])]) -> String {
    let place = "HPOS='10' VPOS='10' WIDTH='200' HEIGHT='40'";
    let line = |string: &&str| format!("<TextLine {place}><String {place} {string}/></TextLine>");
    let block = |(kind, lines): &(&str, &[&str])| {
        let lines: String = lines.iter().map(line).collect();
        format!("<TextBlock TAGREFS='{kind}'>{lines}</TextBlock>")
    };
    let blocks: String = blocks.iter().map(block).collect();
    format!(
        "<alto><Tags><OtherTag ID='note' LABEL='MarginTextZone'/></Tags>\
         <Layout><Page WIDTH='900' HEIGHT='400'><PrintSpace>{blocks}</PrintSpace></Page></Layout></alto>"
    )
}

#[tokio::test]
async fn a_word_across_two_pages_follows_every_change_to_the_second() {
    let app = TestApp::with(&[NO_JOBS, &[("queues.poll", "100ms")]].concat()).await;
    let pages = item(
        &app,
        &["the ferry-", "man came", "boat sank"].map(|it| hocr(&[it])),
    )
    .await;
    app.until_count("pages WHERE indexed", 3).await;
    let finds = async |wanted: &str| {
        for word in ["ferryman", "ferrywoman", "ferryboat"] {
            let expected = Vec::from_iter((word == wanted).then_some("the [ferry]-"));
            assert_eq!(search(&app.client, ask(word)).await, expected, "{word}");
        }
    };
    finds("ferryman").await;

    app.correct(pages[1].image, "man came", "woman came").await;
    finds("ferrywoman").await;

    let request = pb::MovePageRequest {
        item_image_id: pages[2].image,
        before_image_id: pages[1].image,
    };
    app.client.call(rpc::MovePage, request).await.unwrap();
    finds("ferryboat").await;

    let request = pb::RemovePageRequest {
        item_image_id: pages[2].image,
        expected_revision: app.page(pages[2].image).await.revision,
    };
    app.client.call(rpc::RemovePage, request).await.unwrap();
    finds("ferrywoman").await;
}

#[tokio::test]
async fn the_public_finds_such_a_word_only_while_both_pages_are_published() {
    let app = TestApp::with(NO_JOBS).await;
    let texts = [
        alto(&[(
            "",
            &["CONTENT='Bäk-' SUBS_TYPE='HypPart1' SUBS_CONTENT='Bäckerei'"],
        )]),
        alto(&[(
            "",
            &["CONTENT='kerei' SUBS_TYPE='HypPart2' SUBS_CONTENT='Bäckerei'"],
        )]),
        hocr(&["chen"]),
    ];
    let pages = item(&app, &texts).await;
    let is_hidden = async || {
        for word in ["baeckerei", "backe*", "bakchen"] {
            assert_eq!(public_hits(&app, &pages[0], word).await, 0, "{word}");
        }
        let words = format!("/presentation/v3/item-{}/autocomplete/2?q=b", pages[0].item);
        assert!(!fetch(&app.stranger(), &words).await.contains("kerei"));
    };
    let first = app.publish(pages[0].image).await;
    app.publish(pages[2].image).await;
    assert!(!fetch(&app.stranger(), &first).await.contains("kerei"));
    is_hidden().await;

    app.publish(pages[1].image).await;
    assert_eq!(public_hits(&app, &pages[0], "baeckerei").await, 1);

    let request = pb::WithholdRequest {
        item_image_id: pages[1].image,
        reason: "Private".into(),
        ..Default::default()
    };
    app.client.call(rpc::Withhold, request).await.unwrap();
    is_hidden().await;
}

#[tokio::test]
async fn what_a_file_says_of_its_lines_is_filed_and_comes_back_after_an_upgrade() {
    let app = TestApp::with(&[NO_JOBS, &[("queues.poll", "100ms")]].concat()).await;
    let text = alto(&[
        (
            "",
            &[
                "CONTENT='Bal' SUBS_TYPE='HypPart1' SUBS_CONTENT='Balken'",
                "CONTENT='ken' SUBS_TYPE='HypPart2' SUBS_CONTENT='Balken'",
                "CONTENT='Hof-'",
            ],
        ),
        ("note", &["CONTENT='siehe'"]),
        ("", &["CONTENT='tor'"]),
    ]);
    let page = item(&app, &[text]).await.remove(0);
    let expect = async || {
        app.until_count("pages WHERE indexed AND NOT lines_outdated", 1)
            .await;
        assert_eq!(search(&app.client, ask("balken")).await, ["[Bal]", "[ken]"]);
        assert_eq!(
            search(&app.client, ask("hoftor")).await,
            ["[Hof]-", "[tor]"]
        );
        assert!(search(&app.client, ask("hofsiehe")).await.is_empty());
    };
    expect().await;

    app.sql(
        "UPDATE page_lines SET hints = NULL; DELETE FROM page_terms;
         UPDATE pages SET indexed = false, lines_outdated = true",
    )
    .await;
    expect().await;

    app.correct(page.image, "Bal", "Ball").await;
    assert!(search(&app.client, ask("ballken")).await.is_empty());
    app.assert_consistent().await;
}
