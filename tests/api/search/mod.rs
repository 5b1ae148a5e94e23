//! Search in a workspace, and IIIF Content Search in what is published.

mod broken_words;
mod published;

use scribe_proto::{Client, rpc, v1 as pb};
use serde_json::{Value, json};

use crate::harness::{
    NO_JOBS, TestApp, Uploaded, fetch,
    fixtures::{blank, hocr},
    status, stdout,
};

/// The lines of every hit, with their matches in brackets, read two pages at a time.
async fn search(client: &Client, request: pb::SearchRequest) -> Vec<String> {
    let (mut lines, mut request) = (
        Vec::new(),
        pb::SearchRequest {
            page_size: 2,
            ..request
        },
    );
    loop {
        let answer = client.call(rpc::Search, request.clone()).await.unwrap();
        let piece = |piece: &pb::SearchPiece| {
            if piece.matched {
                format!("[{}]", piece.text)
            } else {
                piece.text.clone()
            }
        };
        lines.extend(
            answer
                .hits
                .iter()
                .flat_map(|hit| &hit.lines)
                .map(|line| line.pieces.iter().map(piece).collect::<String>()),
        );
        request.page_token = answer.next_page_token;
        if request.page_token.is_empty() {
            return lines;
        }
    }
}

fn ask(query: &str) -> pb::SearchRequest {
    pb::SearchRequest {
        query: query.into(),
        ..Default::default()
    }
}

#[tokio::test]
async fn the_same_pages_are_found_before_they_are_indexed_after_and_after_a_rebuild() {
    let mut app = TestApp::with(&[NO_JOBS, &[("queues.poll", "1h")]].concat()).await;
    let first = app
        .page_with(&["an old manu-", "ſcript of the", "Harbour o'clock"])
        .await;
    for lines in [
        ["the harbonr", "東京都に"],
        ["the harbour", "again"],
        ["harbour", "of the"],
    ] {
        app.page_with(&lines).await;
    }
    let expect = async |app: &TestApp| {
        let found = async |request| search(&app.client, request).await;
        assert_eq!(
            found(ask("HARBOUR")).await,
            ["[Harbour] o'clock", "the [harbour]", "[harbour]"]
        );
        assert_eq!(
            found(ask("manuscript o'clock")).await,
            ["an old [manu]-", "[ſcript] of the", "Harbour [o'clock]"]
        );
        assert_eq!(
            found(ask("\"the harbour\"")).await,
            ["ſcript of [the]", "[Harbour] o'clock", "[the harbour]"]
        );
        assert_eq!(
            found(ask("harbon* 京都")).await,
            ["the [harbonr]", "東[京都]に"]
        );
        assert_eq!(
            found(pb::SearchRequest {
                fuzzy: true,
                ..ask("harbour")
            })
            .await
            .len(),
            4
        );
        assert_eq!(
            found(pb::SearchRequest {
                item_id: first.item.clone(),
                ..ask("harbour")
            })
            .await
            .len(),
            1
        );
        assert!(found(ask("'); \\ !absent:* & |")).await.is_empty());
        assert!(
            search(&app.outsider().await, ask("harbour"))
                .await
                .is_empty()
        );
    };
    expect(&app).await;
    assert_eq!(app.count("page_terms").await, 0);

    app.restart(&[("queues.poll", "100ms")]).await;
    app.until_count("pages WHERE indexed", 4).await;
    expect(&app).await;

    app.sql("DELETE FROM page_terms; UPDATE page_lines SET next = NULL")
        .await;
    stdout(&mut app.scribe(&["admin", "reindex"])).await;
    app.until_count("page_terms", 4).await;
    expect(&app).await;

    app.correct(first.image, "an old manu-", "a new tran-")
        .await;
    assert_eq!(
        stdout(&mut app.scribe(&["search", "transcript"])).await,
        "page.png\t1\ta new tran-\npage.png\t1\tſcript of the\n"
    );
    assert!(search(&app.client, ask("manuscript")).await.is_empty());
    app.delete(&first.item).await;
    app.assert_consistent().await;
}

#[tokio::test]
async fn hits_are_in_page_order_after_a_move_whether_or_not_they_are_indexed() {
    let mut app = TestApp::with(&[NO_JOBS, &[("queues.poll", "1h")]].concat()).await;
    let image = blank(900, 400, "png");
    let texts = ["b", "c", "d", "a"].map(|letter| hocr(&[&format!("ferry {letter}")]));
    let files = texts
        .each_ref()
        .map(|ocr| ("page.png", &image, ocr.as_str()));
    let pages = Uploaded::item(&app.client, 0, &files).await.unwrap();
    app.page_with(&["ferry e"]).await;
    let request = pb::MovePageRequest {
        item_image_id: pages[3].image,
        before_image_id: pages[0].image,
    };
    app.client.call(rpc::MovePage, request).await.unwrap();

    let expected = ["a", "b", "c", "d", "e"].map(|letter| format!("[ferry] {letter}"));
    for is_indexed in [false, true] {
        if is_indexed {
            app.restart(&[("queues.poll", "100ms")]).await;
            app.until_count("pages WHERE indexed", 5).await;
        }
        let in_item = pb::SearchRequest {
            item_id: pages[0].item.clone(),
            ..ask("ferry")
        };
        assert_eq!(search(&app.client, ask("ferry")).await, expected);
        assert_eq!(search(&app.client, in_item).await, expected[..4]);
    }
}

#[tokio::test]
async fn content_search_finds_what_is_published_and_never_a_draft() {
    let app = TestApp::with(NO_JOBS).await;
    let page = app.page_with(&["the old harbour", "opens today"]).await;
    let owner = format!("/presentation/v3/item-{}", page.item);
    let get = async |path: &str| {
        fetch(&app.stranger(), &format!("{owner}/{path}"))
            .await
            .parse::<Value>()
            .unwrap()
    };
    assert_eq!(
        status(&app.client, &format!("{owner}/search/1?q=harbour")).await,
        404
    );
    app.publish(page.image).await;
    let canvas = app
        .correct(page.image, "opens today", "a secret draft")
        .await
        .canvas_uri;

    let first = get("search/1?q=%22harbour+opens%22&user=x").await;
    let places = [
        format!("{canvas}#xywh=260,40,100,40"),
        format!("{canvas}#xywh=40,100,100,40"),
    ];
    assert_eq!(
        [&first["resources"][0]["on"], &first["resources"][1]["on"]],
        [&places[0], &places[1]]
    );
    let hit = &first["hits"][0];
    assert_eq!(
        [&hit["before"], &hit["match"], &hit["after"]],
        ["the old ", "harbour opens", " today"]
    );
    assert_eq!(
        (&hit["annotations"][1], &first["within"]["ignored"]),
        (&first["resources"][1]["@id"], &json!(["user"]))
    );
    let second = get("search/2?q=old").await;
    let context = &second["annotations"][0]["items"][0]["target"][0];
    assert_eq!(
        (&context["source"], &context["selector"][0]["suffix"]),
        (&second["items"][0]["id"], &json!(" harbour"))
    );
    assert_eq!(
        get("autocomplete/1?q=O").await["terms"][1]["match"],
        "opens"
    );
    assert_eq!(get("autocomplete/2?q=se").await["items"], json!([]));
    assert_eq!(get("search/2?q=secret").await["partOf"]["total"], 0);

    app.correct(page.image, "a secret draft", &"many ".repeat(150))
        .await;
    app.publish(page.image).await;
    let next = get("search/2?q=many").await["next"]["id"]
        .as_str()
        .unwrap()
        .split_once("/search/")
        .unwrap()
        .1
        .to_owned();
    let last = get(&format!("search/{next}")).await;
    assert_eq!(
        (
            last["items"].as_array().unwrap().len(),
            &last["startIndex"],
            &last["next"]
        ),
        (50, &json!(100), &Value::Null)
    );
    app.unpublish(page.image).await;
    assert_eq!(
        status(&app.stranger(), &format!("{owner}/search/1?q=harbour")).await,
        404
    );
}
